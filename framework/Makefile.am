pkginclude_HEADERS = \
    params/include/mpitap/parameter.hpp \
    framework/include/mpitap/clock.hpp \
    framework/include/mpitap/component.hpp \
    framework/include/mpitap/coverage.hpp \
    framework/include/mpitap/eventlog.h \
    framework/include/mpitap/events.hpp \
    framework/include/mpitap/host.hpp \
    framework/include/mpitap/library.hpp \
    framework/include/mpitap/log.hpp \
    framework/include/mpitap/log_layout.hpp \
    framework/include/mpitap/lookup.hpp \
    framework/include/mpitap/module.hpp \
    framework/include/mpitap/pattern.hpp \
    framework/include/mpitap/printed.hpp \
    framework/include/mpitap/probe.h \
    framework/include/mpitap/probe_text.hpp \
    framework/include/mpitap/report.hpp \
    framework/include/mpitap/table.hpp \
    framework/include/mpitap/trace.hpp \
    framework/include/mpitap/trace_wording.hpp \
    framework/include/mpitap/wording.hpp

noinst_LTLIBRARIES += libstore.la
libstore_la_SOURCES = \
    framework/store/directory.cpp framework/store/directory.hpp \
    framework/store/files.cpp framework/store/files.hpp \
    framework/store/fingerprint.hpp \
    framework/store/layout.hpp \
    framework/store/process.cpp framework/store/process.hpp \
    framework/store/schema.cpp framework/store/schema.hpp \
    framework/store/writer.cpp framework/store/writer.hpp
libstore_la_LIBADD = libparams.la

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
    framework/runtime/output.cpp framework/runtime/output.hpp
libcommon_la_LIBADD = libstore.la $(recording_components)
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
    framework/runtime/own_libraries.cpp framework/runtime/own_libraries.hpp \
    framework/runtime/recording.cpp framework/runtime/recording.hpp \
    framework/runtime/runtime.cpp framework/runtime/runtime.hpp \
    framework/runtime/side_file.cpp framework/runtime/side_file.hpp \
    framework/runtime/thread.cpp framework/runtime/thread.hpp
libmpitap_runtime_la_LIBADD = libcommon.la
libmpitap_runtime_la_LDFLAGS = -avoid-version -Wl,-z,defs -Wl,-z,nodelete -Wl,-Bsymbolic-functions

noinst_LTLIBRARIES += libread.la
libread_la_SOURCES = \
    framework/store/read/combine.cpp framework/store/read/combine.hpp \
    framework/store/read/debug_info.cpp framework/store/read/debug_info.hpp \
    framework/store/read/decode.cpp framework/store/read/decode.hpp \
    framework/store/read/log/blocks.cpp framework/store/read/log/blocks.hpp \
    framework/store/read/log/clock_file.cpp framework/store/read/log/clock_file.hpp \
    framework/store/read/log/clock_fit.cpp framework/store/read/log/clock_fit.hpp \
    framework/store/read/log/corridor.cpp framework/store/read/log/corridor.hpp \
    framework/store/read/log/log_decoder.cpp framework/store/read/log/log_decoder.hpp \
    framework/store/read/log/meetings.cpp framework/store/read/log/meetings.hpp \
    framework/store/read/log/pairing.cpp framework/store/read/log/pairing.hpp \
    framework/store/read/log/stored_trace.cpp framework/store/read/log/stored_trace.hpp \
    framework/store/read/log/timeline.cpp framework/store/read/log/timeline.hpp \
    framework/store/read/log/time_map.hpp \
    framework/store/read/log/trace_clocks.cpp \
    framework/store/read/printed.cpp framework/store/read/printed.hpp \
    framework/store/read/rank.cpp framework/store/read/rank.hpp \
    framework/store/read/rank_file.cpp framework/store/read/rank_file.hpp \
    framework/store/read/run_tables.cpp \
    framework/store/read/site_names.cpp framework/store/read/site_names.hpp \
    framework/store/read/stored_run.cpp framework/store/read/stored_run.hpp
libread_la_LIBADD = $(FMT_LIBS) $(DW_LIBS)

lib_LTLIBRARIES += libmpitap-eventlog.la
libmpitap_eventlog_la_SOURCES = \
    framework/eventlog/eventlog.cpp \
    framework/eventlog/finished_log.cpp \
    framework/eventlog/own_log.cpp \
    framework/eventlog/sources.hpp
libmpitap_eventlog_la_LIBADD = libread.la libstore.la
libmpitap_eventlog_la_LDFLAGS = -version-info 1 -Wl,-z,defs \
    -Wl,--version-script=$(srcdir)/framework/eventlog/exports.map
EXTRA_DIST += framework/eventlog/exports.map

bin_PROGRAMS = mpitap
mpitap_SOURCES = \
    framework/cli/child.cpp framework/cli/child.hpp \
    framework/cli/clocksync.cpp \
    framework/cli/command.cpp framework/cli/command.hpp \
    framework/cli/export.cpp \
    framework/cli/info.cpp \
    framework/cli/inventory.cpp framework/cli/inventory.hpp \
    framework/cli/main.cpp \
    framework/cli/output.cpp framework/cli/output.hpp \
    framework/cli/own_job.cpp framework/cli/own_job.hpp \
    framework/cli/probe_list.cpp framework/cli/probe_list.hpp \
    framework/cli/reader.cpp framework/cli/reader.hpp \
    framework/cli/report.cpp \
    framework/cli/run.cpp \
    framework/cli/top.cpp
mpitap_LDADD = $(reading_components) libread.la libcommon.la $(ELF_LIBS)
# The catalog's references to descriptors are weak, and would pull nothing out of an archive.
mpitap_LDFLAGS = `sed 's/.*(\(.*\), \(.*\), .*/-Wl,-u,mpitap_\1_\2_component/' generated/builtin.def`

generated/builtin.def: config.status
	$(AM_V_GEN)for component in $(builtin_components) $(direct_components); do \
	    case ' $(direct_components) ' in *" $$component "*) direct=true;; *) direct=false;; esac; \
	    echo "MPITAP_BUILTIN($${component%%-*}, $${component#*-}, $$direct)"; done >$@

generated/direct.hpp: config.status Makefile
	$(AM_V_GEN)observers='std::tuple<>{}'; for component in $(direct_components); do \
	    header=components/module/$${component#*-}/observers.hpp; \
	    test -f $(srcdir)/$$header || continue; \
	    echo "#include \"$$header\""; observers="$$observers, mpitap::$${component#*-}::Observers{}"; \
	done >$@; echo "#define MPITAP_DIRECT_OBSERVERS $$observers" >>$@

generated/directories.h: config.status
	$(AM_V_GEN)printf '#define MPITAP_%s "%s"\n' \
	    BINDIR '$(bindir)' LIBDIR '$(libdir)' SYSCONFDIR '$(sysconfdir)' >$@

# Relative to itself, so that the prefix may be moved. The stubs satisfy no reference at link time.
pkgconfigdir = $(libdir)/pkgconfig
nodist_pkgconfig_DATA = generated/mpitap.pc generated/mpitap-eventlog.pc
CLEANFILES += $(nodist_pkgconfig_DATA)
write_package = printf '%s\n' 'libdir=$${pcfiledir}/..' \
    "includedir=\$${libdir}/`realpath -ms --relative-to='$(libdir)' '$(includedir)'`" '' \
    'Version: $(VERSION)' 'Cflags: -I$${includedir}'
generated/mpitap.pc: config.status
	$(AM_V_GEN)$(write_package) 'Name: mpitap' 'Description: Shows why an MPI job is slow or stuck' \
	    'Libs: -L$${libdir} -Wl,-rpath,$${libdir},--push-state,--no-as-needed,-lmpitap,--pop-state' >$@
generated/mpitap-eventlog.pc: config.status
	$(AM_V_GEN)$(write_package) 'Name: mpitap-eventlog' 'Description: Reads the event logs of mpitap' \
	    'Libs: -L$${libdir} -Wl,-rpath,$${libdir} -lmpitap-eventlog' >$@
