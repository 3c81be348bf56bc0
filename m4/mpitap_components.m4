# MPITAP_NEED_HEADER(HEADER, DEBIAN-PACKAGE)
AC_DEFUN([MPITAP_NEED_HEADER], [
AC_CHECK_HEADER([$1], [], [AC_MSG_ERROR([$1 is missing; on Debian it is in $2])])
])

# MPITAP_COMPONENTS(LIST): LIST has one MPITAP_COMPONENT for each directory in components/.
AC_DEFUN([MPITAP_COMPONENTS], [
plugin_components= builtin_components= default_modules=
$1
AC_SUBST([builtin_components])
AC_DEFINE_UNQUOTED([MPITAP_DEFAULT_MODULES], ["$default_modules"], [The default of `module`.])
])

# MPITAP_COMPONENT(FRAMEWORK, NAME, ITS-CONFIGURE.M4)
# A configure.m4 may set FRAMEWORK_NAME_CPPFLAGS and FRAMEWORK_NAME_LIBS.
AC_DEFUN([MPITAP_COMPONENT], [
$3
AC_SUBST([$1_$2_CPPFLAGS])
AC_SUBST([$1_$2_LIBS])
if test $1 = module; then
    $1_$2_form=plugin
    plugin_components="$plugin_components $1-$2"
else
    $1_$2_form=builtin
    builtin_components="$builtin_components $1-$2"
fi
AM_CONDITIONAL([PLUGIN_$1_$2], [test $$1_$2_form = plugin])
AM_CONDITIONAL([BUILTIN_$1_$2], [test $$1_$2_form = builtin])
])

# MPITAP_DEFAULT_MODULE(NAME): in a module's configure.m4, makes it one of the default set.
AC_DEFUN([MPITAP_DEFAULT_MODULE], [
default_modules="${default_modules:+$default_modules,}$1"
])
