# The entry library is preloaded into every process of a job, so it needs libc alone.
lib_LTLIBRARIES += libmpitap.la
libmpitap_la_SOURCES = \
    framework/mpi/entry/bind.cpp \
    framework/mpi/entry/loading.cpp framework/mpi/entry/loading.hpp \
    framework/mpi/entry/startup.cpp \
    framework/mpi/entry/stubs.S framework/mpi/entry/stubs.hpp \
    framework/mpi/interface.hpp \
    framework/runtime/loaded_object.cpp
libmpitap_la_CXXFLAGS = $(AM_CXXFLAGS) -fno-exceptions -fno-rtti -fvisibility=hidden
libmpitap_la_LINK = $(AM_V_CCLD)$(LIBTOOL) $(AM_V_lt) --tag=CC --mode=link $(CC) $(LDFLAGS) \
    -avoid-version -Wl,-z,defs,-z,now,-z,initfirst,-z,nodelete \
    -Wl,--version-script=$(srcdir)/framework/mpi/entry/exports.map -o $@

# autogen.sh builds these once for each ABI.
adapter_sources = \
    framework/mpi/adapter/adapter.cpp \
    framework/mpi/adapter/call.hpp \
    framework/mpi/adapter/callers.cpp framework/mpi/adapter/callers.hpp \
    framework/mpi/adapter/clock_tree.cpp framework/mpi/adapter/clock_tree.hpp \
    framework/mpi/adapter/communicators.cpp framework/mpi/adapter/communicators.hpp \
    framework/mpi/adapter/datatypes.cpp framework/mpi/adapter/datatypes.hpp \
    framework/mpi/adapter/detour.cpp framework/mpi/adapter/detour.hpp \
    framework/mpi/adapter/groups.cpp framework/mpi/adapter/groups.hpp \
    framework/mpi/adapter/handle_map.hpp \
    framework/mpi/adapter/hints.cpp framework/mpi/adapter/hints.hpp \
    framework/mpi/adapter/internals.cpp framework/mpi/adapter/internals.hpp \
    framework/mpi/adapter/labels.cpp framework/mpi/adapter/labels.hpp \
    framework/mpi/adapter/library.cpp framework/mpi/adapter/library.hpp \
    framework/mpi/adapter/lifecycle.cpp framework/mpi/adapter/lifecycle.hpp \
    framework/mpi/adapter/meanings/collective.hpp \
    framework/mpi/adapter/meanings/completion.hpp \
    framework/mpi/adapter/meanings/file.hpp \
    framework/mpi/adapter/meanings/persistent.hpp \
    framework/mpi/adapter/meanings/point_to_point.hpp \
    framework/mpi/adapter/meanings/rma.hpp \
    framework/mpi/adapter/meanings/simple.hpp \
    framework/mpi/adapter/meanings/volumes.hpp \
    framework/mpi/adapter/requests.cpp framework/mpi/adapter/requests.hpp \
    framework/mpi/adapter/standalone.cpp framework/mpi/standalone.hpp \
    framework/mpi/adapter/wrappers.cpp
# Packing neighbouring stores into vectors costs the wrappers more instructions than it saves.
adapter_cxxflags = $(AM_CXXFLAGS) -fvisibility=hidden -fno-tree-slp-vectorize -Wno-deprecated-declarations

declared_functions = grep -oE '\bPMPIX?_[A-Za-z0-9_]+ *\(' | sed 's/^P//; s/ *(//' | LC_ALL=C sort -u
generator = -f $(srcdir)/framework/mpi/generate.awk $(srcdir)/framework/mpi/calls.txt $(abi_names)

generated/stubs.def: framework/mpi/generate.awk framework/mpi/calls.txt $(abi_names)
	$(AM_V_GEN)$(AWK) -v abi= $(generator) >$@

EXTRA_DIST += framework/mpi/calls.txt framework/mpi/generate.awk framework/mpi/entry/exports.map
