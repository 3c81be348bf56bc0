PKG_CHECK_MODULES([OTF2], [otf2 >= 3], [],
    [AC_MSG_ERROR([OTF2 3 is missing; on Debian it is in libopen-trace-format2-dev. Or use --enable-mca-no-build=format-otf2])])
format_otf2_CPPFLAGS=$OTF2_CFLAGS
format_otf2_LIBS=$OTF2_LIBS
