"""How fast traces are analysed, in how much memory, and how large hpcc's is."""

import csv
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from mpi_calls import CALLS_PER_ROUND, Bench
from results import print_table
from tools import Tool, preloading, run, size_of

HPCC_INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")


def analyse(command: list[str], directory: Path, tries: int = 3) -> tuple[float, float]:
    """The least seconds of the tries, and the megabytes, which are at least this script's."""
    times = []
    for _ in range(tries):
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=directory, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        times.append(time.perf_counter() - start)
        if status != 0:
            raise SystemExit(f"{' '.join(command)} failed")
    return min(times), usage.ru_maxrss * 1024 / 1e6


def time_reading(bench: Bench, prefix: Path) -> None:
    report = [str(prefix / "bin/mpitap"), "report", "run", "--format", "json"]
    tool = Tool("eventlog", settings=preloading(prefix, module="eventlog"))
    rows = []
    for pattern in ("pingpong", "rate", "allreduce", "sites"):
        for rounds in ("200", "2000"):
            with bench.launch(tool, [CALLS_PER_ROUND, rounds, pattern]) as (_, where):
                totals = run([*report[:-1], "csv", "--table", "eventlog.totals"], where)
                millions = sum(int(r["events"]) for r in csv.DictReader(totals.splitlines())) / 1e6
                row = [pattern, f"{millions:.1f}"]
                for options in (
                    ["--table", "matching.unreceived"],
                    ["--table", "waits.causes"],
                    ["--table", "waits.causes", "--mca", "analysis_waits_shortest", "1ns"],
                ):
                    seconds, megabytes = analyse(report + options, where)
                    row.append(f"{millions / seconds:.1f} ({megabytes:.0f} MB)")
                rows.append(row)
    print_table(
        f"{bench.mpi}: millions of events analysed each second (and peak memory)",
        ["pattern", "million events", "matching", "waits", "waits down to 1 ns"],
        rows,
    )


def compare_hpcc(directory: Path, prefix: Path) -> None:
    """Debian's hpcc, which is built for Open MPI, at its example's N=1000 on two ranks."""
    if not (shutil.which("hpcc") and shutil.which("eztrace")):
        return
    rows = []
    job = ["mpiexec.openmpi", "-n", "2"]
    for name, command in (
        ("mpitap --trace", [str(prefix / "bin/mpitap"), "run", "-q", "--trace", "--", *job]),
        ("EZTrace", [*job, "eztrace", "-t", "openmpi"]),
    ):
        with tempfile.TemporaryDirectory(dir=directory) as where:
            grid = HPCC_INPUT.read_text().replace("2            Ps", "1            Ps")
            Path(where, "hpccinf.txt").write_text(grid)
            run([*command, "hpcc"], Path(where))
            rows.append([name, f"{size_of(list(Path(where).glob('*/**/*'))) / 1e6:.1f}"])
    print_table("hpcc: the whole recording", ["tool", "MB"], rows)
