ACLOCAL_AMFLAGS = -I build-aux -I m4

# Components see only the installed headers, as an outside author's do.
component_cppflags = -I$(srcdir)/framework/include -I$(srcdir)/params/include
AM_CPPFLAGS = $(component_cppflags) -I$(srcdir) -Igenerated $(YAML_CFLAGS) $(FMT_CFLAGS) $(DW_CFLAGS)
AM_CXXFLAGS = $(WARNINGS)
# Libtool makes a library shared only when it is given a directory, which it then does not use.
shared_ldflags = -rpath /unused -Wl,-z,defs
plugin_ldflags = $(shared_ldflags) -module -avoid-version -Wl,-Bsymbolic

loaded_libraries = libmpitap-runtime.la
noinst_LTLIBRARIES = $(loaded_libraries)
BUILT_SOURCES = generated/builtin.def generated/direct.hpp generated/directories.h generated/stubs.def
CLEANFILES = $(BUILT_SOURCES) $(abi_names)
EXTRA_DIST = autogen.sh README.md contrib docs $(other_files) .ci .clang-format .clang-tidy .gitignore

recording_components =
recording_components_libs = libbackfill.la
reading_components =
reading_components_libs = $(FMT_LIBS)
abi_names =

include params/Makefile.am
include framework/Makefile.am
include framework/agent/Makefile.am
include framework/mpi/Makefile.am
include build-aux/discovered.am
include docs/Makefile.am
include tests/Makefile.am

.PHONY: install-preloaded install-recording overhead

# Libtool would split a directory's name at spaces, and leave .la files that name the prefix.
install-preloaded: libmpitap.la $(loaded_libraries)
	$(MKDIR_P) "$(DESTDIR)$(pkglibdir)"
	$(INSTALL_PROGRAM) .libs/libmpitap.so "$(DESTDIR)$(libdir)"
	$(INSTALL_PROGRAM) $(loaded_libraries:%.la=.libs/%.so) "$(DESTDIR)$(pkglibdir)"

install-exec-local: install-preloaded libmpitap-eventlog.la mpitap $(helper_programs)
	$(INSTALL_PROGRAM) $(helper_programs) "$(DESTDIR)$(pkglibdir)"
	$(INSTALL_PROGRAM) .libs/libmpitap-eventlog.so.1.0.0 "$(DESTDIR)$(libdir)"
	cp -Pf .libs/libmpitap-eventlog.so .libs/libmpitap-eventlog.so.1 "$(DESTDIR)$(libdir)"
	$(MKDIR_P) "$(DESTDIR)$(bindir)"
	$(INSTALL_PROGRAM) mpitap "$(DESTDIR)$(bindir)"

uninstall-local: uninstall-manual
	rm -f "$(DESTDIR)$(bindir)/mpitap" "$(DESTDIR)$(libdir)/libmpitap.so" \
	    "$(DESTDIR)$(libdir)"/libmpitap-eventlog.so*
	for file in $(loaded_libraries:.la=.so) $(helper_programs); do \
	    rm -f "$(DESTDIR)$(pkglibdir)/$$file"; done

# All that a preload needs, without the command.
install-recording: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) install-preloaded

dist-hook:
	find $(distdir) \( -name __pycache__ -o -name node_modules \) -prune -exec rm -rf {} +

clean-local:
	rm -rf generated/api generated/manual overhead stage stage.log

# OVERHEAD_FLAGS narrows it; OVERHEAD_FLAGS=--help lists them.
overhead:
	MAKEFLAGS= python3 -B $(srcdir)/contrib/overhead/overhead.py overhead $(OVERHEAD_FLAGS)
