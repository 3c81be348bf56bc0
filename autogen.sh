#!/bin/sh
# Finds the sources, components and MPI ABIs, writes their build rules, and runs the Autotools.
set -eu
cd "$(dirname "$0")"
mkdir -p build-aux

# sources_in DIRECTORY... [OPTION OF find...]
sources_in() {
    find "$@" \( -name '*.[ch]pp' -o -name '*.h' \) | LC_ALL=C sort | tr '\n' ' '
}

# others_in DIRECTORY...: neither C++ nor left by a build in the source tree.
others_in() {
    find "$@" -type f ! -name '*.[ch]pp' ! -name '*.o' ! -name '*.lo' ! -name '*~' ! -name .dirstamp \
        ! -path '*/.deps/*' ! -path '*/.libs/*' | LC_ALL=C sort | tr '\n' ' '
}

# A component is every source file in components/FRAMEWORK/NAME/. A Makefile.am there has the rules
# for any other files.
component_rules() {
    framework=$1 name=$2
    id=${framework}_$name
    case $framework in
    module | clock) holder=recording_components ;;
    *) holder=reading_components ;;
    esac
    cat <<EOF
if PLUGIN_$id
loaded_libraries += mpitap_$id.la
endif
if BUILTIN_$id
noinst_LTLIBRARIES += lib$id.la
$holder += lib$id.la
endif
mpitap_${id}_la_SOURCES = $(sources_in "components/$framework/$name")
mpitap_${id}_la_CPPFLAGS = \$(component_cppflags) \$(${id}_CPPFLAGS)
mpitap_${id}_la_LDFLAGS = \$(plugin_ldflags)
mpitap_${id}_la_LIBADD = \$(${id}_LIBS) \$(${holder}_libs)
lib${id}_la_SOURCES = \$(mpitap_${id}_la_SOURCES)
lib${id}_la_CPPFLAGS = \$(mpitap_${id}_la_CPPFLAGS)
lib${id}_la_LIBADD = \$(${id}_LIBS)

EOF
    rules=components/$framework/$name/Makefile.am
    [ ! -f "$rules" ] || echo "include $rules"
}

# The adapter is one source, built once for each directory in framework/mpi/adapter/abi/.
adapter_rules() {
    abi=$1
    cat <<EOF
if ABI_$abi
loaded_libraries += adapter_$abi.la
abi_names += generated/$abi.names
BUILT_SOURCES += generated/$abi/wrappers.def
endif
adapter_${abi}_la_SOURCES = \$(adapter_sources) $(sources_in "framework/mpi/adapter/abi/$abi")
adapter_${abi}_la_CPPFLAGS = \$(AM_CPPFLAGS) -Igenerated/$abi \\
    -I\$(srcdir)/framework/mpi/adapter/abi/$abi \$(${abi}_CPPFLAGS)
adapter_${abi}_la_CXXFLAGS = \$(adapter_cxxflags)
adapter_${abi}_la_LIBADD = libbackfill.la
adapter_${abi}_la_LDFLAGS = \$(adapter_ldflags)
EXTRA_adapter_${abi}_la_DEPENDENCIES = libmpitap-runtime.la
generated/$abi.names: framework/mpi/adapter/abi/$abi/abi.hpp config.status
	\$(AM_V_GEN)\$(MKDIR_P) generated && \$(CXXCPP) \$(${abi}_CPPFLAGS) \\
	    -x c++ -include \$(srcdir)/framework/mpi/adapter/abi/$abi/abi.hpp /dev/null | \\
	    \$(declared_functions) >\$@
generated/$abi/wrappers.def: generated/stubs.def
	\$(AM_V_GEN)\$(MKDIR_P) generated/$abi && \$(AWK) -v abi=$abi \$(generator) >\$@

EOF
}

{
    cat <<EOF
installed_headers = $(sources_in params/include framework/include)
store_sources = $(sources_in framework/store -maxdepth 1)
read_sources = $(sources_in framework/store/read)
launch_sources = $(sources_in framework/runtime/launch)
runtime_sources = $(sources_in framework/runtime -maxdepth 1)
adapter_sources = $(sources_in framework/mpi/adapter ! -path '*/abi/*')
cli_sources = $(sources_in framework/cli)
test_sources = $(sources_in tests/jobs tests/support tests/unit)
other_files = $(others_in components framework tests/jobs tests/support tests/unit)

EOF
    for directory in components/*/*/; do
        component_rules "$(basename "$(dirname "$directory")")" "$(basename "$directory")"
    done
    for directory in framework/mpi/adapter/abi/*/; do
        adapter_rules "$(basename "$directory")"
    done
} >build-aux/discovered.am

{
    echo "m4_define([mpitap_components], [$(echo components/*/*/ | sed 's|components/||g; s|/ | |g; s|/$||; s|/|-|g')])"
    echo "m4_define([MPITAP_CONFIGURE_COMPONENTS], ["
    for directory in components/*/*/; do
        settings=
        [ ! -f "${directory}configure.m4" ] || settings="m4_include([${directory}configure.m4])"
        echo "MPITAP_COMPONENT([$(basename "$(dirname "$directory")")], [$(basename "$directory")], [$settings])"
    done
    echo "])"
} >build-aux/discovered.m4

autoreconf --install --force
