# MPITAP_NEED_HEADER(HEADER, DEBIAN-PACKAGE)
AC_DEFUN([MPITAP_NEED_HEADER], [
AC_CHECK_HEADER([$1], [], [AC_MSG_ERROR([$1 is missing; on Debian it is in $2])])
])

# MPITAP_CHOOSE_FORMS: reads the options, and sets FRAMEWORK_NAME_form to plugin, builtin, direct or
# absent for each component in mpitap_components, which autogen.sh defines as FRAMEWORK-NAME words.
AC_DEFUN([MPITAP_CHOOSE_FORMS], [
AC_ARG_ENABLE([mca-dso],
    [AS_HELP_STRING([--enable-mca-dso@<:@=LIST@:>@],
        [build these as plugins. A LIST has frameworks and FRAMEWORK-COMPONENT names, with commas
         between; the more specific entry wins, and no LIST means all (default: module).
         Components: ]mpitap_components)])
AC_ARG_ENABLE([mca-static],
    [AS_HELP_STRING([--enable-mca-static@<:@=LIST@:>@],
        [compile these in (default: analysis,clock,format)])])
AC_ARG_ENABLE([mca-direct],
    [AS_HELP_STRING([--enable-mca-direct=LIST],
        [compile these modules into the wrappers, always on; a LIST has module-NAME entries
         (default: none)])])
AC_ARG_ENABLE([mca-no-build],
    [AS_HELP_STRING([--enable-mca-no-build=LIST], [leave these out (default: none)])])
AC_ARG_ENABLE([dlopen],
    [AS_HELP_STRING([--disable-dlopen],
        [compile every component in and never look for plugins (default: enabled)])])
AM_CONDITIONAL([HAVE_PLUGINS], [test "$enable_dlopen" != no])

# mca_entries has a NAME=FORM word for each entry of the four lists; NAME is "all" for no list.
mca_entries=
mca_add() {
    test "$[3]" != no || return 0
    for name in `AS_ECHO(["$[3]"]) | tr , ' '`; do
        test "$name" != yes || name=all
        AS_CASE([" all mpitap_components"], [*" $name "*|*" $name-"*|*" $name"], [],
            [AC_MSG_ERROR([$[1]: there is no framework or component '$name'; there are: mpitap_components])])
        AS_CASE([$[2]:$name], [direct:module-*], [], [direct:*],
            [AC_MSG_ERROR([$[1] takes modules one by one, as in $[1]=module-timing,module-rma])])
        for entry in $mca_entries; do
            test "${entry%=*}" != "$name" || test "$entry" = "$name=$[2]" ||
                AC_MSG_ERROR([$[1] contradicts another option about '$name'])
        done
        test "$enable_dlopen$[2]" != noplugin || AC_MSG_ERROR([$[1] contradicts --disable-dlopen])
        mca_entries="$mca_entries $name=$[2]"
    done
}
mca_add --enable-mca-dso plugin "$enable_mca_dso"
mca_add --enable-mca-static builtin "$enable_mca_static"
mca_add --enable-mca-direct direct "$enable_mca_direct"
mca_add --enable-mca-no-build absent "$enable_mca_no_build"

plugin_components= builtin_components= direct_components= absent_components=
for component in mpitap_components; do
    framework=${component%%-*} form=builtin
    if test $framework = module && test "$enable_dlopen" != no && test "$enable_mca_dso" != no; then
        form=plugin
    fi
    for name in all $framework $component; do
        for entry in $mca_entries; do
            test "${entry%=*}" != $name || form=${entry@%:@*=}
        done
    done
    eval "${framework}_${component@%:@*-}_form=$form"
    eval "${form}_components=\"\$${form}_components $component\""
done
for needed in clock- format-text; do
    AS_CASE(["$plugin_components$builtin_components"], [*" $needed"*], [],
        [AC_MSG_ERROR([--enable-mca-no-build: mpitap needs a clock and format-text])])
done
AC_SUBST([builtin_components])
AC_SUBST([direct_components])
])

# MPITAP_COMPONENT(FRAMEWORK, NAME, ITS-CONFIGURE.M4)
# A configure.m4 may set FRAMEWORK_NAME_CPPFLAGS and FRAMEWORK_NAME_LIBS.
AC_DEFUN([MPITAP_COMPONENT], [
AS_IF([test $$1_$2_form != absent], [$3])
AC_SUBST([$1_$2_CPPFLAGS])
AC_SUBST([$1_$2_LIBS])
AM_CONDITIONAL([PLUGIN_$1_$2], [test $$1_$2_form = plugin])
AM_CONDITIONAL([BUILTIN_$1_$2], [test $$1_$2_form = builtin || test $$1_$2_form = direct])
])

# MPITAP_DEFAULT_MODULE(NAME): in a module's configure.m4, makes it one of the default set.
AC_DEFUN([MPITAP_DEFAULT_MODULE], [
default_modules="${default_modules:+$default_modules,}$1"
])
