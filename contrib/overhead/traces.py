"""How fast traces are analysed, and in how much memory."""

import csv
import os
import subprocess
import time
from pathlib import Path

from mpi_calls import CALLS_PER_ROUND, Bench
from results import print_table
from tools import Tool, preloading, run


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
