"""Runs other people's programs with every module of the mpitap on PATH and without, compares their
results, and checks the recording. Needs Debian 12 and micromamba."""
import argparse
import difflib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from packages import Packages
from programs import PROGRAMS, Job
from recording import Recording, differences, total

ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1", "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none", "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
TAP = ["mpitap", "run", "-q", "-o", "run", "--mca", "module", "all,clocksync", "--"]
# The launchers mix the ranks' output at random, so each rank has a file.
REDIRECT = 'rank=${PMI_RANK-$OMPI_COMM_WORLD_RANK}; exec "$@" >"output${rank#0}" 2>&1'


def run(job: Job, directory: Path, idle: Path, *prefix: str) -> int:
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    for name, content in job.inputs.items():
        (directory / name).write_text(content)
    preload = {"LD_PRELOAD": str(idle)} if job.mpi == "mpich" else {}
    with (directory / "launcher").open("w") as log:
        return subprocess.call(
            ["timeout", "--foreground", "4m", *prefix, f"mpiexec.{job.mpi}", "-n", str(job.ranks),
             "sh", "-c", REDIRECT, "sh", *job.command],
            cwd=directory, env=os.environ | preload, stdin=subprocess.DEVNULL, stdout=log,
            stderr=log)


def faults(job: Job, directory: Path, idle: Path) -> Iterator[str]:
    bare, tapped = directory / "bare", directory / "tapped"
    status = run(job, bare, idle)
    yield from differences("exit status", run(job, tapped, idle, *TAP), status)
    results = job.results(bare)
    passed = sum(re.search(job.passed, result) is not None for result in results)
    if passed == 0:
        yield "it gives no result even without mpitap"
    yield from difflib.unified_diff(results, job.results(tapped), "bare", "tapped", lineterm="")

    recording = Recording(tapped / "run")
    yield from recording.gaps(job.ranks)
    if job.balanced:
        yield from recording.loose_ends()
    yield from job.totals(recording)
    print(f"  results {passed}, calls {total(recording.table('timing.calls'), 'calls')}, "
          f"messages {total(recording.table('transport.peers'), 'messages')}")


def holds(job: Job, directory: Path, idle: Path) -> bool:
    try:
        found = list(faults(job, directory, idle))
    except (OSError, subprocess.CalledProcessError) as error:
        found = [str(error)]
    for fault in found[:20]:
        print(f"  FAULT {fault}")
    return not found


def main() -> int:
    parser = argparse.ArgumentParser(prog="contrib/check-applications", description=__doc__)
    parser.add_argument("--work", type=Path, metavar="DIR",
                        default=Path(__file__).parents[2] / "build/applications",
                        help="keeps the packages, and each job's output and run")
    parser.add_argument("names", nargs="*", metavar="NAME", default=list(PROGRAMS),
                        help=f"{', '.join(PROGRAMS)}; or some of its jobs, as in netpipe/mpich")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name.split("/")[0] not in PROGRAMS]:
        parser.error(f"unknown program {unknown[0]}")
    if shutil.which("mpitap") is None:
        parser.error("mpitap is not on PATH")

    work = arguments.work.resolve()
    packages = Packages(work / "packages")
    os.environ.update(ENVIRONMENT, LD_LIBRARY_PATH=str(packages.libraries))
    idle = packages.built("idle.c", "cc", "-shared", "-fPIC")
    outcomes = []
    for name in arguments.names:
        program = name.split("/")[0]
        for job in PROGRAMS[program](packages):
            if fnmatch(path := f"{program}/{job.mpi}/{job.name}", f"{name}*"):
                print(path, flush=True)
                outcomes.append(holds(job, work / path, idle))
    print(f"{sum(outcomes)} of {len(outcomes)} jobs passed")
    return 0 if outcomes and all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
