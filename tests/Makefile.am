EXTRA_DIST += tests/fuzz tests/plugins tests/programs tests/runs

# contrib/check-sanitizers builds it, with libFuzzer's main().
EXTRA_PROGRAMS = tests/fuzz/readers
tests_fuzz_readers_SOURCES = tests/fuzz/readers.cpp \
    framework/cli/command.cpp framework/cli/output.cpp framework/cli/reader.cpp
tests_fuzz_readers_LDADD = $(mpitap_LDADD)
tests_fuzz_readers_LDFLAGS = $(mpitap_LDFLAGS)

if HAVE_GTEST
check_PROGRAMS = tests/all
tests_all_SOURCES = $(test_sources)
tests_all_CPPFLAGS = $(AM_CPPFLAGS) $(GTEST_CFLAGS)
tests_all_LDADD = libread.la libcommon.la $(GTEST_LIBS)
# The tests spend their time in jobs, and compile three times faster without optimisation.
$(tests_all_OBJECTS): CXXFLAGS += -O0 -g0

# The tests use an installation, as users do. GTEST_FILTER selects among them.
check-local: $(check_PROGRAMS)
	rm -rf stage
	$(MAKE) $(AM_MAKEFLAGS) install DESTDIR='$(abs_builddir)/stage' >stage.log 2>&1 || \
	    { cat stage.log; exit 1; }
	TEST_PREFIX='$(abs_builddir)/stage$(prefix)' TEST_SOURCE='$(abs_srcdir)' tests/all
else
check-local:
	@echo 'The tests need GoogleTest (Debian: libgmock-dev); run configure again.' >&2; exit 1
endif
