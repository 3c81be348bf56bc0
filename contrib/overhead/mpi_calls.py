"""What tools add to MPI calls and to start-up, by callcost.c."""

import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from results import COUNTS, Row, print_table
from tools import CALLGRIND, HERE, Tool, counts_in, figures_in, flush_seconds, run, size_of

PATTERNS = "null self pingpong rate put allreduce iprobe test crowd sites".split()
TWO_RANKS = {"pingpong", "rate", "put", "allreduce"}
CALLS_PER_ROUND = "4000"


class Bench:
    """callcost, built for one MPI. `reader` is an installation that has the mpitap command."""

    def __init__(self, mpi: str, directory: Path, reader: Path) -> None:
        self.mpi, self.reader, self.program = mpi, reader, directory / f"callcost-{mpi}"
        run([f"mpicc.{mpi}", "-O2", "-g", HERE / "callcost.c", "-o", self.program])

    @contextmanager
    def launch(
        self, tool: Tool, arguments: list[str], ranks: int = 2
    ) -> Iterator[tuple[list[dict[str, float]], Path]]:
        """Gives rank 0's figures, and the directory that the job ran in."""
        command = [f"mpiexec.{self.mpi}", "-n", str(ranks), "-bind-to", "core", "env"]
        command += [*tool.settings, *tool.wrapper, str(self.program), *arguments]
        with tempfile.TemporaryDirectory(dir=self.program.parent) as directory:
            yield figures_in(run(command, Path(directory))), Path(directory)

    def time(self, tool: Tool, row: Row) -> None:
        ranks = 2 if row.operation in TWO_RANKS else 1
        rounds = "15" if tool.wrapper else "150"  # EZTrace writes every call to disk.
        with self.launch(tool, [CALLS_PER_ROUND, rounds, row.operation], ranks) as (lines, where):
            figures = lines[0]
            added = figures["bare" if tool.name == "bare" else "added"]
            if "eventlog" in tool.name:
                # The fastest round has no flush in it, so those are spread over all calls.
                added += flush_seconds(self.reader, where) * 1e9 / figures["calls"]
                files = [size_of(list(where.glob(f"run/rank-{n}[.-]*"))) for n in range(ranks)]
                row.bytes_on_disk = max(files) / figures["calls"]
            elif tool.wrapper:
                row.bytes_on_disk = size_of(list(where.rglob("*"))) / figures["calls"] / ranks
            row.taken.append(figures["bare"] + figures["added"])
            row.nanoseconds.append(added)
            row.floors.append(figures["floor"])

    def count(self, tool: Tool, rows: list[Row]) -> None:
        """Only mpitap's own code, as the library's polling differs from run to run."""
        counting = Tool(tool.name, tool.build, tool.settings, tuple(CALLGRIND))
        arguments = [CALLS_PER_ROUND, "1", *(row.operation for row in rows)]
        with self.launch(counting, arguments) as (lines, where):
            for part, (row, figures) in enumerate(zip(rows, lines), start=1):
                totals = counts_in(where / f"counts.{figures['pid']}.{part}", "mpitap")
                row.counts = {name: totals[name] / figures["counted"] for name in COUNTS}

    def measure(
        self, tools: list[Tool], patterns: list[str], launches: int, counting: bool
    ) -> list[Row]:
        rows = {
            (pattern, tool): Row(self.mpi, pattern, tool.name, tool.build)
            for pattern in patterns
            for tool in tools
        }
        for _ in range(launches):
            for (_, tool), row in rows.items():
                self.time(tool, row)
        for tool in tools:
            if counting and tool.settings:
                self.count(tool, [rows[pattern, tool] for pattern in patterns])
        return list(rows.values())

    def time_start_up(self, tools: list[Tool], launches: int) -> None:
        """The first tool is bare."""
        samples: dict[Tool, list[tuple[float, float]]] = {tool: [] for tool in tools}
        for _ in range(launches):
            # Shuffled, as a job is slowed by the files that the one before it left to be written.
            for tool in random.sample(tools, len(tools)):
                start = time.perf_counter()
                with self.launch(tool, []) as (lines, _):
                    milliseconds = (time.perf_counter() - start) * 1e3
                    samples[tool].append((milliseconds, lines[0]["kilobytes"] * 1024 / 1e6))

        def added(tool: Tool) -> list[str]:
            pairs = list(zip(samples[tool], samples[tools[0]]))
            times = [one[0] - bare[0] for one, bare in pairs]
            error = statistics.stdev(times) / len(times) ** 0.5
            megabytes = statistics.median(one[1] - bare[1] for one, bare in pairs)
            return [tool.name, f"{statistics.mean(times):.1f} +- {error:.1f}", f"{megabytes:.1f}"]

        print_table(
            f"{self.mpi}: added to a job that only starts and ends MPI",
            ["tool", "ms", "MB for each rank"],
            [added(tool) for tool in tools[1:]],
        )
