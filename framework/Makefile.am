pkginclude_HEADERS = \
    params/include/mpitap/parameter.hpp \
    framework/include/mpitap/clock.hpp \
    framework/include/mpitap/component.hpp \
    framework/include/mpitap/events.hpp \
    framework/include/mpitap/library.hpp \
    framework/include/mpitap/lookup.hpp \
    framework/include/mpitap/module.hpp \
    framework/include/mpitap/report.hpp \
    framework/include/mpitap/table.hpp \
    framework/include/mpitap/wording.hpp

# What the command and the observed process both need.
noinst_LTLIBRARIES += libcommon.la
libcommon_la_SOURCES = \
    framework/mca/catalog.cpp framework/mca/catalog.hpp \
    framework/mca/configuration.cpp framework/mca/configuration.hpp \
    framework/mca/frameworks.cpp framework/mca/frameworks.hpp \
    framework/mca/installation.cpp framework/mca/installation.hpp \
    framework/mca/plugins.hpp \
    framework/mca/selection.cpp framework/mca/selection.hpp \
    framework/runtime/launcher.cpp framework/runtime/launcher.hpp \
    framework/runtime/output.cpp framework/runtime/output.hpp \
    framework/store/directory.cpp framework/store/directory.hpp \
    framework/store/files.cpp framework/store/files.hpp \
    framework/store/fingerprint.hpp \
    framework/store/layout.hpp \
    framework/store/process.cpp framework/store/process.hpp \
    framework/store/schema.cpp framework/store/schema.hpp \
    framework/store/writer.cpp framework/store/writer.hpp
libcommon_la_LIBADD = libparams.la $(recording_components)
if HAVE_PLUGINS
libcommon_la_SOURCES += framework/mca/plugins.cpp
libcommon_la_LIBADD += -lltdl
else
libcommon_la_SOURCES += framework/mca/no_plugins.cpp
endif

libmpitap_runtime_la_SOURCES = \
    framework/runtime/call_site.cpp framework/runtime/call_site.hpp \
    framework/runtime/current_call.hpp \
    framework/runtime/loaded_object.cpp framework/runtime/loaded_object.hpp \
    framework/runtime/recording.cpp framework/runtime/recording.hpp \
    framework/runtime/runtime.cpp framework/runtime/runtime.hpp \
    framework/runtime/thread.cpp framework/runtime/thread.hpp
libmpitap_runtime_la_LIBADD = libcommon.la
libmpitap_runtime_la_LDFLAGS = -avoid-version -Wl,-z,defs -Wl,-z,nodelete -Wl,-Bsymbolic-functions

noinst_LTLIBRARIES += libread.la
libread_la_SOURCES = \
    framework/store/read/combine.cpp framework/store/read/combine.hpp \
    framework/store/read/debug_info.cpp framework/store/read/debug_info.hpp \
    framework/store/read/decode.cpp framework/store/read/decode.hpp \
    framework/store/read/rank.cpp framework/store/read/rank.hpp \
    framework/store/read/rank_file.cpp framework/store/read/rank_file.hpp \
    framework/store/read/run_tables.cpp \
    framework/store/read/site_names.cpp framework/store/read/site_names.hpp \
    framework/store/read/stored_run.cpp framework/store/read/stored_run.hpp
libread_la_LIBADD = $(FMT_LIBS) $(DW_LIBS)

bin_PROGRAMS = mpitap
mpitap_SOURCES = \
    framework/cli/child.cpp framework/cli/child.hpp \
    framework/cli/command.cpp framework/cli/command.hpp \
    framework/cli/info.cpp \
    framework/cli/inventory.cpp framework/cli/inventory.hpp \
    framework/cli/main.cpp \
    framework/cli/reader.cpp framework/cli/reader.hpp \
    framework/cli/report.cpp \
    framework/cli/run.cpp \
    framework/cli/top.cpp
mpitap_LDADD = $(reading_components) libread.la libcommon.la
# The catalog's references to descriptors are weak, and would pull nothing out of an archive.
mpitap_LDFLAGS = `sed 's/.*(\(.*\), \(.*\))/-Wl,-u,mpitap_\1_\2_component/' generated/builtin.def`

generated/builtin.def: config.status
	$(AM_V_GEN)for component in $(builtin_components); do \
	    echo "MPITAP_BUILTIN($${component%%-*}, $${component#*-})"; done >$@

generated/directories.h: config.status
	$(AM_V_GEN)printf '#define MPITAP_%s "%s"\n' \
	    BINDIR '$(bindir)' LIBDIR '$(libdir)' SYSCONFDIR '$(sysconfdir)' >$@

# Relative to itself, so that the prefix may be moved. The stubs satisfy no reference at link time.
pkgconfigdir = $(libdir)/pkgconfig
nodist_pkgconfig_DATA = generated/mpitap.pc
CLEANFILES += generated/mpitap.pc
generated/mpitap.pc: config.status
	$(AM_V_GEN)printf '%s\n' 'libdir=$${pcfiledir}/..' \
	    "includedir=\$${libdir}/`realpath -ms --relative-to='$(libdir)' '$(includedir)'`" '' \
	    'Name: mpitap' 'Description: Shows why an MPI job is slow or stuck' 'Version: $(VERSION)' \
	    'Cflags: -I$${includedir}' \
	    'Libs: -L$${libdir} -Wl,-rpath,$${libdir},--push-state,--no-as-needed,-lmpitap,--pop-state' >$@
