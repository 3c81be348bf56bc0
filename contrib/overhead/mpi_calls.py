"""What tools add to MPI calls and to start-up, by callcost.c."""

import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from results import COUNTS, Row, print_table
from tools import CALLGRIND, HERE, Tool, counts_in, figures_in, flush_seconds, run, size_of

COUNTED = "null self pingpong rate put allreduce iprobe test crowd sites".split()
FURTHER = """varied large sendrecv persistent waitany mprobe alltoallv neighbors iallreduce types
    newtype comms newcomm atomic read multiple threads""".split()
# What callcost.F90 has for USE_MPI, INCLUDE_MPI and REQUEST.
FORTRAN = {
    "mpif.h": ("", "include 'mpif.h'", "integer"),
    "mpi": ("use mpi", "", "integer"),
    "mpi_f08": ("use mpi_f08", "", "type(MPI_Request)"),
}
BINDINGS = [*FORTRAN, "mpi4py"]
PATTERNS = COUNTED + FURTHER
PATTERNS += [f"{binding}:{name}" for binding in BINDINGS for name in ("null", "self", "reduce")]
TWO_RANKS = {"pingpong", "rate", "put", "allreduce", "alltoallv", "iallreduce"}
CALLS_PER_ROUND = "4000"


class Bench:
    """callcost, built for one MPI. `reader` is an installation that has the mpitap command."""

    def __init__(self, mpi: str, directory: Path, reader: Path) -> None:
        self.mpi, self.reader, self.directory = mpi, reader, directory
        self.programs = {"": self.compile("mpicc", "c", "-fopenmp", "callcost.c", "patterns.c")}
        for binding, texts in FORTRAN.items():
            flags = map("-D{}={}".format, ("USE_MPI", "INCLUDE_MPI", "REQUEST"), texts)
            self.programs[binding] = self.compile("mpifort", binding, *flags, "callcost.F90")
        if mpi == "openmpi":  # Debian's mpi4py is built for it.
            self.programs["mpi4py"] = ["/usr/bin/python3", str(HERE / "callcost.py")]

    def compile(self, compiler: str, name: str, *arguments: str) -> list[str]:
        program = str(self.directory / f"callcost-{name}-{self.mpi}")
        run([f"{compiler}.{self.mpi}", "-O2", "-g", *arguments, "-o", program], HERE)
        return [program]

    @contextmanager
    def launch(
        self, tool: Tool, arguments: list[str], ranks: int = 2, binding: str = ""
    ) -> Iterator[tuple[list[dict[str, float]], Path]]:
        """Gives rank 0's figures, and the directory that the job ran in."""
        bound = "none" if "threads" in arguments else "core"
        command = [f"mpiexec.{self.mpi}", "-n", str(ranks), "-bind-to", bound, "env"]
        command += [*tool.settings, *tool.wrapper, *self.programs[binding], *arguments]
        with tempfile.TemporaryDirectory(dir=self.directory) as directory:
            yield figures_in(run(command, Path(directory))), Path(directory)

    def time(self, tool: Tool, row: Row) -> None:
        """A binding's figures have no bare call or floor, and get them from other launches."""
        binding, _, pattern = row.operation.rpartition(":")
        ranks = 2 if pattern in TWO_RANKS else 1
        rounds = "15" if tool.wrapper else "150"  # EZTrace writes every call to disk.
        arguments = [CALLS_PER_ROUND, rounds, pattern]
        with self.launch(tool, arguments, ranks, binding) as (lines, where):
            figures = lines[0]
            added = taken = figures["taken"]
            if tool.name != "bare" and not binding:
                added -= figures["bare"]
            if "eventlog" in tool.name:
                # The fastest round has no flush in it, so those are spread over all calls.
                added += flush_seconds(self.reader, where) * 1e9 / figures["calls"]
                files = [size_of(list(where.glob(f"run/rank-{n}[.-]*"))) for n in range(ranks)]
                row.bytes_on_disk = max(files) / figures["calls"]
            elif tool.wrapper:
                row.bytes_on_disk = size_of(list(where.rglob("*"))) / figures["calls"] / ranks
            row.taken.append(taken)
            row.nanoseconds.append(added)
            row.floors.append(self.floor if binding else figures["floor"])

    @cached_property
    def floor(self) -> float:
        with self.launch(Tool("bare"), [CALLS_PER_ROUND, "150", "null"], 1) as (lines, _):
            return lines[0]["floor"]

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
        """The first tool is bare."""
        rows = {
            (pattern, tool): Row(self.mpi, pattern, tool.name, tool.build)
            for pattern in patterns
            for tool in tools
            if pattern.rpartition(":")[0] in self.programs
            and not (tool.wrapper and pattern.startswith("mpi_f08"))  # EZTrace aborts on it.
        }
        for _ in range(launches):
            for (pattern, tool), row in rows.items():
                self.time(tool, row)
        for (pattern, tool), row in rows.items():
            if ":" in pattern and tool != tools[0]:
                bare = min(rows[pattern, tools[0]].taken)
                row.nanoseconds = [whole - bare for whole in row.nanoseconds]
        counted = [pattern for pattern in patterns if counting and pattern in COUNTED]
        for tool in tools:
            if counted and tool.settings:
                self.count(tool, [rows[pattern, tool] for pattern in counted])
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
