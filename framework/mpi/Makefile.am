# The entry library is preloaded into every process of a job, so it needs libc alone.
noinst_LTLIBRARIES += libmpitap.la
libmpitap_la_SOURCES = \
    framework/mpi/entry/assertions.cpp \
    framework/mpi/entry/bind.cpp \
    framework/mpi/entry/loading.cpp framework/mpi/entry/loading.hpp \
    framework/mpi/entry/startup.cpp \
    framework/mpi/entry/stubs.S framework/mpi/entry/stubs.hpp \
    framework/mpi/families.hpp framework/mpi/interface.hpp framework/mpi/standalone.hpp \
    framework/runtime/loaded_object.cpp
libmpitap_la_CXXFLAGS = $(AM_CXXFLAGS) -fno-exceptions -fno-rtti -fvisibility=hidden
libmpitap_la_LINK = $(LIBTOOL) $(AM_V_lt) --tag=CC --mode=link $(CC) $(LDFLAGS) \
    $(shared_ldflags) -avoid-version -Wl,-z,now,-z,initfirst,-z,nodelete \
    -Wl,--version-script=$(srcdir)/framework/mpi/entry/exports.map -o $@

# Packing neighbouring stores into vectors costs the wrappers more instructions than it saves;
# the loops over a program's lists ask for vectors by pragma.
adapter_cxxflags = $(AM_CXXFLAGS) -fvisibility=hidden -fno-tree-slp-vectorize -fopenmp-simd \
    -Wno-deprecated-declarations
# The runtime is always loaded first, so an adapter needs its name and, unlike by Libtool, no path.
adapter_ldflags = $(plugin_ldflags) -Wl,.libs/libmpitap-runtime.so

# MPICH is the usual library behind the standard ABI, so that adapter shares what is known of it.
nodist_adapter_standard_la_SOURCES = \
    framework/mpi/adapter/abi/mpich/internals.cpp framework/mpi/adapter/abi/mpich/tool.cpp \
    framework/mpi/adapter/abi/mpich/ucx_queue.cpp framework/mpi/adapter/abi/mpich/ucx_routes.cpp

declared_functions = grep -oE '\bPMPIX?_[A-Za-z0-9_]+ *\(' | sed 's/^P//; s/ *(//' | LC_ALL=C sort -u
generator = -f $(srcdir)/framework/mpi/generate.awk $(srcdir)/framework/mpi/calls.txt $(abi_names)

generated/stubs.def: framework/mpi/generate.awk framework/mpi/calls.txt $(abi_names)
	$(AM_V_GEN)$(AWK) -v abi= $(generator) >$@
