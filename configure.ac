AC_PREREQ([2.69])
AC_INIT([mpitap], m4_esyscmd_s([sed -n 's/^#define MPITAP_VERSION "\(.*\)"/\1/p' framework/include/mpitap/component.hpp]))
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux m4])
AC_CONFIG_HEADERS([generated/config.h:build-aux/config.h.in])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

m4_include([build-aux/discovered.m4])
MPITAP_CHOOSE_FORMS

AC_CANONICAL_HOST
AS_CASE([$host], [x86_64-*-linux-gnu], [],
        [AC_MSG_ERROR([mpitap needs Linux with glibc on x86-64; this is $host])])

AC_PROG_CC
AC_PROG_CXX
AC_PROG_CXXCPP
AC_PROG_AWK
AM_PROG_AS
AM_PROG_AR
LT_INIT([disable-static pic-only])
AC_LANG([C++])

CXX="$CXX -std=c++23"
AC_MSG_CHECKING([for GCC 16 or later])
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <version>
static_assert(_GLIBCXX_RELEASE >= 16);]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_ERROR([mpitap needs GCC 16 or later; name it with CC and CXX])])

AC_ARG_ENABLE([werror],
    [AS_HELP_STRING([--enable-werror], [treat warnings as errors (default: no)])])
AC_SUBST([WARNINGS], ["-Wall -Wextra -Wshadow -Wno-missing-braces"])
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])

PKG_CHECK_MODULES([YAML], [yaml-cpp])
PKG_CHECK_MODULES([FMT], [fmt >= 9])
PKG_CHECK_MODULES([DW], [libdw])
PKG_CHECK_MODULES([ELF], [libelf])
PKG_CHECK_MODULES([GTEST], [gtest_main gmock], [have_gtest=yes], [have_gtest=no])
AM_CONDITIONAL([HAVE_GTEST], [test $have_gtest = yes])
AS_IF([test "$enable_dlopen" != no], [MPITAP_NEED_HEADER([ltdl.h], [libltdl-dev])])
MPITAP_NEED_HEADER([CLI/Version.hpp], [libcli11-dev])
MPITAP_NEED_HEADER([nlohmann/json_fwd.hpp], [nlohmann-json3-dev])
MPITAP_NEED_HEADER([tsl/robin_map.h], [robin-map-dev])

MPITAP_FIND_MPI
MPITAP_CONFIGURE_COMPONENTS
AC_DEFINE_UNQUOTED([MPITAP_DEFAULT_MODULES], ["${default_modules:-none}"], [The default set.])

configure_line=`AS_ECHO(["configure $ac_configure_args"]) | sed 's/  */ /g; s/ $//; s/[["\\\\]]/\\\\&/g'`
AC_DEFINE_UNQUOTED([MPITAP_CONFIGURE_LINE], ["$configure_line"], [How configure was run.])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

cat <<EOF

mpitap $PACKAGE_VERSION
  prefix       $prefix
  MPI          $mpi_summary
  plugins     $plugin_components
  compiled in $builtin_components
  direct      $direct_components
  left out    $absent_components
EOF
