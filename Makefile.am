ACLOCAL_AMFLAGS = -I build-aux -I m4

# Components see only the installed headers, as an outside author's do.
component_cppflags = -I$(srcdir)/framework/include -I$(srcdir)/params/include
AM_CPPFLAGS = $(component_cppflags) -I$(srcdir) -Igenerated $(YAML_CFLAGS) $(FMT_CFLAGS) $(DW_CFLAGS)
AM_CXXFLAGS = $(WARNINGS)
plugin_ldflags = -module -avoid-version -Wl,-z,defs -Wl,-Bsymbolic

lib_LTLIBRARIES =
noinst_LTLIBRARIES =
pkglib_LTLIBRARIES = libmpitap-runtime.la
BUILT_SOURCES = generated/builtin.def generated/direct.hpp generated/directories.h generated/stubs.def
CLEANFILES = $(BUILT_SOURCES) $(abi_names)
EXTRA_DIST = autogen.sh README.md contrib docs .clang-format .clang-tidy

recording_components =
recording_components_libs =
reading_components =
reading_components_libs = $(FMT_LIBS)
abi_names =

include params/Makefile.am
include framework/Makefile.am
include framework/mpi/Makefile.am
include build-aux/discovered.am
include tests/Makefile.am

# All that a preload needs, without the command.
.PHONY: install-recording overhead
install-recording: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) install-pkglibLTLIBRARIES install-libLTLIBRARIES lib_LTLIBRARIES=libmpitap.la

# OVERHEAD_FLAGS narrows it; OVERHEAD_FLAGS=--help lists them.
overhead:
	MAKEFLAGS= python3 -B $(srcdir)/contrib/overhead/overhead.py overhead $(OVERHEAD_FLAGS)
