#!/usr/bin/env python3
"""Measures what mpitap and EZTrace add to MPI calls and to start-up. Run it on an idle machine."""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

PATTERNS = "null self pingpong rate put allreduce iprobe test crowd sites".split()
TWO_RANKS = {"pingpong", "rate", "put", "allreduce"}
CALLS_PER_ROUND = 4000
ROUNDS = 300


@dataclass(frozen=True)
class Tool:
    """One way of running a rank: variables to set, and a command to put in front."""

    name: str
    settings: tuple[str, ...] = ()
    wrapper: tuple[str, ...] = ()
    rounds: int = ROUNDS


@dataclass(frozen=True)
class Bench:
    """callcost, built for one MPI."""

    mpi: str
    program: Path

    def launch(self, tool: Tool, *arguments: str, ranks: int = 2) -> tuple[dict[str, float], float]:
        """Returns rank 0's figures and the job's wall time in seconds."""
        command = [f"mpiexec.{self.mpi}", "-n", str(ranks), "-bind-to", "core", "env"]
        command += [*tool.settings, *tool.wrapper, str(self.program), *arguments]
        with tempfile.TemporaryDirectory(dir=self.program.parent) as directory:
            start = time.perf_counter()
            done = subprocess.run(command, cwd=directory, capture_output=True, text=True)
            seconds = time.perf_counter() - start
        if done.returncode != 0 or "mpitap:" in done.stderr:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
        line = next(line for line in done.stdout.splitlines() if line.startswith("{"))
        return json.loads(line), seconds


def build(mpi: str, directory: Path) -> Bench:
    program = directory / f"callcost-{mpi}"
    source = Path(__file__).with_name("callcost.c")
    subprocess.run([f"mpicc.{mpi}", "-O2", "-g", source, "-o", program], check=True)
    return Bench(mpi, program)


def tools_for(mpi: str, library: Path, modules: list[str]) -> list[Tool]:
    tools = [Tool("bare")]
    for selection in modules:
        settings = [f"LD_PRELOAD={library}"]
        if selection != "default":
            settings.append(f"MPITAP_MCA_module={selection}")
        tools.append(Tool(selection, tuple(settings)))
    if shutil.which("eztrace"):
        # Fewer rounds, as it writes every call to disk.
        tools.append(Tool("EZTrace", wrapper=("eztrace", "-t", mpi), rounds=15))
    return tools


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows)]
    print(f"\n{title}\n")
    for row in [header, ["-" * width for width in widths], *rows]:
        cells = [cell.ljust(width) for cell, width in zip(row, widths)]
        print("| " + " | ".join(cells) + " |", flush=True)


def time_calls(bench: Bench, tools: list[Tool], patterns: list[str], launches: int) -> None:
    rows, floors = [], []
    for pattern in patterns:
        samples: dict[Tool, list[dict[str, float]]] = {tool: [] for tool in tools}
        for _ in range(launches):
            for tool in tools:
                arguments = pattern, str(CALLS_PER_ROUND), str(tool.rounds)
                figures, _ = bench.launch(tool, *arguments, ranks=2 if pattern in TWO_RANKS else 1)
                samples[tool].append(figures)
        floor = statistics.median(one["floor"] for each in samples.values() for one in each)
        floors.append(floor)
        row = [pattern, f"{statistics.median(one['bare'] for one in samples[tools[0]]):.1f}"]
        for tool in tools[1:]:
            added = statistics.median(one["added"] for one in samples[tool])
            row.append(f"{added:.1f} ({added / floor:.2f})")
        rows.append(row)
    print_table(
        f"{bench.mpi}: ns added to each call (times the floor, {statistics.median(floors):.1f} ns)",
        ["pattern", "bare call", *(tool.name for tool in tools[1:])],
        rows,
    )


def count_instructions(bench: Bench, tools: list[Tool]) -> None:
    def count(tool: Tool) -> list[float]:
        output = bench.program.with_name("callgrind.out")
        callgrind = ("valgrind", "--tool=callgrind", "--branch-sim=yes", "--toggle-collect=counted")
        counting = Tool(tool.name, tool.settings, (*callgrind, f"--callgrind-out-file={output}"))
        figures, _ = bench.launch(counting, "null", "100000", "1", ranks=1)
        lines = dict(line.split(":", 1) for line in output.read_text().splitlines() if ":" in line)
        totals = dict(zip(lines["events"].split(), map(int, lines["totals"].split())))
        return [totals.get(event, 0) / figures["calls"] for event in ("Ir", "Bc", "Bi")]

    bare = count(tools[0])
    print_table(
        f"{bench.mpi}: added to each MPI_Send of the null pattern, by callgrind",
        ["module", "instructions", "conditional branches", "indirect branches"],
        [
            [tool.name, *(f"{each - base:.2f}" for each, base in zip(count(tool), bare))]
            for tool in tools[1:]
            if not tool.wrapper
        ],
    )


def time_start_up(bench: Bench, tools: list[Tool], launches: int) -> None:
    samples: dict[Tool, list[tuple[float, float]]] = {tool: [] for tool in tools}
    for _ in range(launches):
        # Shuffled, as a job is slowed by the files that the one before it left to be written.
        for tool in random.sample(tools, len(tools)):
            figures, seconds = bench.launch(tool)
            samples[tool].append((seconds * 1e3, figures["kilobytes"] * 1024 / 1e6))

    def added(tool: Tool) -> list[str]:
        pairs = list(zip(samples[tool], samples[tools[0]]))
        times = [one[0] - bare[0] for one, bare in pairs]
        error = statistics.stdev(times) / len(times) ** 0.5
        megabytes = statistics.median(one[1] - bare[1] for one, bare in pairs)
        return [tool.name, f"{statistics.mean(times):.1f} +- {error:.1f}", f"{megabytes:.1f}"]

    print_table(
        f"{bench.mpi}: added to a job that only starts and ends MPI",
        ["tool", "ms", "MB for each rank"],
        [added(tool) for tool in tools[1:]],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where mpitap is installed")
    parser.add_argument("--mpi", nargs="+", default=["openmpi", "mpich"], help="mpicc.* suffixes")
    parser.add_argument("--modules", nargs="+", default=["none", "timing", "default"])
    parser.add_argument("--patterns", nargs="+", default=PATTERNS, choices=PATTERNS)
    parts = ["calls", "instructions", "start-up"]
    parser.add_argument("--parts", nargs="+", default=parts, choices=parts)
    parser.add_argument("--launches", type=int, default=5)
    options = parser.parse_args()

    library = options.prefix.resolve() / "lib/libmpitap.so"
    if not library.exists():
        parser.error(f"{library} does not exist")
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    # What Open MPI chooses on one host anyway, without 200 ms of looking for other networks.
    os.environ.update(OMPI_MCA_pml="ob1", OMPI_MCA_btl="self,vader")
    with tempfile.TemporaryDirectory() as directory:
        for mpi in options.mpi:
            bench = build(mpi, Path(directory))
            tools = tools_for(mpi, library, options.modules)
            if "calls" in options.parts:
                time_calls(bench, tools, options.patterns, options.launches)
            if "instructions" in options.parts:
                count_instructions(bench, tools)
            if "start-up" in options.parts:
                time_start_up(bench, tools, 30 * options.launches)


if __name__ == "__main__":
    main()
