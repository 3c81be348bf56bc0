# MPITAP_FIND_MPI: one compiler wrapper for each MPI ABI, named by --with-mpi or found here.
AC_DEFUN([MPITAP_FIND_MPI], [
AC_ARG_WITH([mpi],
    [AS_HELP_STRING([--with-mpi=MPICC,...],
        [the MPI libraries to serve, by their C compiler wrappers (default: every mpicc,
         mpicc.* and mpicc_abi on PATH or in a distribution's usual places)])],
    [], [with_mpi=yes])

AS_CASE([$with_mpi],
    [no], [AC_MSG_ERROR([mpitap cannot be built without MPI])],
    [yes], [mpi_search="$PATH:/usr/lib64/mpich/bin:/usr/lib64/openmpi/bin"
            mpi_candidates=`AS_ECHO(["$mpi_search"]) | tr : '\n' | while read -r dir; do
                ls -d "$dir"/mpicc.* "$dir"/mpicc "$dir"/mpicc_abi 2>/dev/null; done`],
    [mpi_candidates=`AS_ECHO(["$with_mpi"]) | tr , ' '`])

for mpicc in $mpi_candidates; do
    AC_MSG_CHECKING([the ABI of $mpicc])
    printf '%s\n' '@%:@include <mpi.h>' \
        'mpitap_probe OPEN_MPI MPICH_NUMVERSION MPI_VERSION MPI_ABI_VERSION' >conftest.c
    set -- x `"$mpicc" -E conftest.c 2>&AS_MESSAGE_LOG_FD | sed -n '/^mpitap_probe/,$p' | grep -v '^@%:@'`
    AS_IF([test $[@%:@] -lt 6], [abi=],
          [test "$[3]" != OPEN_MPI], [abi=openmpi],
          [test "$[4]" != MPICH_NUMVERSION], [abi=mpich],
          [test "$[6]" = 1], [abi=standard], [abi=])
    AC_MSG_RESULT([${abi:-unknown}])
    if test -z "$abi"; then
        test "$with_mpi" = yes && continue
        AC_MSG_ERROR([$mpicc is not a working compiler wrapper of MPICH's ABI, Open MPI's or the standard one])
    fi
    # One adapter serves every library of an ABI; the newest standard has the most functions.
    eval "newest=\${${abi}_standard:-0}"
    test "$[5]" -gt "$newest" || continue
    flags=`"$mpicc" -show conftest.c | tr ' ' '\n' | sed -n 's/^-I/-isystem /p; /^-DMPI_ABI/p' | tr '\n' ' '`
    eval "${abi}_standard=\$[5] ${abi}_MPICC=\$mpicc ${abi}_CPPFLAGS=\$flags"
done

mpi_abis= mpi_summary=
m4_foreach_w([ABI], [mpich openmpi standard], [
    AC_SUBST(ABI[_MPICC])
    AC_SUBST(ABI[_CPPFLAGS])
    AM_CONDITIONAL([ABI_]ABI, [test -n "$]ABI[_MPICC"])
    if test -n "$ABI[]_MPICC"; then
        mpi_abis="${mpi_abis:+$mpi_abis,}ABI"
        mpi_summary="${mpi_summary:+$mpi_summary, }ABI ($ABI[]_MPICC)"
    fi
])
test -n "$mpi_abis" ||
    AC_MSG_ERROR([no MPI was found; install libmpich-dev or libopenmpi-dev, or use --with-mpi=MPICC])
AC_DEFINE_UNQUOTED([MPITAP_MPI_ABIS], ["$mpi_abis"], [The MPI ABIs that have an adapter.])
])
