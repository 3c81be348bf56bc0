MPITAP_DEFAULT_MODULE([transport])
PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.1])
module_transport_CPPFLAGS=$HWLOC_CFLAGS
module_transport_LIBS=$HWLOC_LIBS
