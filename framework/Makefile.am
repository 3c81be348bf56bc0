pkginclude_HEADERS = $(installed_headers)

# Linked into all that a job loads.
noinst_LTLIBRARIES += libbackfill.la
libbackfill_la_SOURCES = framework/backfill.cpp

noinst_LTLIBRARIES += libstore.la
libstore_la_SOURCES = $(store_sources)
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
    $(launch_sources)
libcommon_la_LIBADD = libstore.la $(recording_components)
if HAVE_PLUGINS
libcommon_la_SOURCES += framework/mca/plugins.cpp
libcommon_la_LIBADD += -lltdl
else
libcommon_la_SOURCES += framework/mca/no_plugins.cpp
endif

libmpitap_runtime_la_SOURCES = $(runtime_sources)
libmpitap_runtime_la_LIBADD = libcommon.la libbackfill.la
libmpitap_runtime_la_LDFLAGS = $(shared_ldflags) -avoid-version -Wl,-z,nodelete -Wl,-Bsymbolic-functions

noinst_LTLIBRARIES += libread.la
libread_la_SOURCES = $(read_sources)
libread_la_LIBADD = $(FMT_LIBS) $(DW_LIBS)

noinst_LTLIBRARIES += libmpitap-eventlog.la
libmpitap_eventlog_la_SOURCES = \
    framework/eventlog/eventlog.cpp \
    framework/eventlog/finished_log.cpp \
    framework/eventlog/own_log.cpp \
    framework/eventlog/sources.hpp
libmpitap_eventlog_la_LIBADD = libread.la libstore.la
libmpitap_eventlog_la_LDFLAGS = $(shared_ldflags) -version-info 1 \
    -Wl,--version-script=$(srcdir)/framework/eventlog/exports.map

noinst_PROGRAMS = mpitap
mpitap_SOURCES = $(cli_sources)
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

modulefiledir = $(datadir)/modulefiles/mpitap
nodist_modulefile_DATA = generated/$(VERSION)
CLEANFILES += $(nodist_modulefile_DATA)
generated/$(VERSION): contrib/modulefile.in config.status
	$(AM_V_GEN)from_here() { realpath -ms --relative-to='$(modulefiledir)' "$$1"; }; \
	sed -e "s|[@]bindir@|`from_here '$(bindir)'`|; s|[@]libdir@|`from_here '$(libdir)'`|" \
	    -e "s|[@]mandir@|`from_here '$(mandir)'`|" $(srcdir)/contrib/modulefile.in >$@

bashcompletiondir = $(datadir)/bash-completion/completions
bashcompletion_DATA = contrib/completion/mpitap
zshcompletiondir = $(datadir)/zsh/site-functions
zshcompletion_DATA = contrib/completion/_mpitap
