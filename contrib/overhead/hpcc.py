"""What tools add to a whole program: Debian's hpcc, at its example's N=1000 on two ranks."""

import random
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from results import print_table
from tools import run, size_of

INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")
JOB = ["mpiexec.openmpi", "-n", "2"]  # What Debian's is built for.


def launch(command: list[str], directory: Path) -> tuple[float, float]:
    """Its seconds, and the megabytes of its recording."""
    with tempfile.TemporaryDirectory(dir=directory) as where:
        grid = INPUT.read_text().replace("2            Ps", "1            Ps")
        Path(where, "hpccinf.txt").write_text(grid)
        start = time.perf_counter()
        run([*command, "hpcc"], Path(where))
        return time.perf_counter() - start, size_of(list(Path(where).glob("*/**/*"))) / 1e6


def compare(directory: Path, prefix: Path, launches: int) -> None:
    tapped = [str(prefix / "bin/mpitap"), "run", "-q"]
    commands = {
        "bare": JOB,
        "default": [*tapped, "--", *JOB],
        "--trace": [*tapped, "--trace", "--", *JOB],
    }
    if shutil.which("eztrace"):
        commands["EZTrace"] = [*JOB, "eztrace", "-t", "openmpi"]
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    megabytes: dict[str, float] = {}
    for _ in range(launches):
        for name in random.sample(list(commands), len(commands)):
            taken, megabytes[name] = launch(commands[name], directory)
            seconds[name].append(taken)

    def row(name: str) -> list[str]:
        least = min(seconds[name]) - min(seconds["bare"])
        median = statistics.median(seconds[name]) - statistics.median(seconds["bare"])
        return [name, f"{least * 1e3:.0f}", f"{median * 1e3:.0f}", f"{megabytes[name]:.1f}"]

    print_table(
        f"hpcc: added to {1e3 * min(seconds['bare']):.0f} ms",
        ["tool", "ms, quickest launches", "ms, medians", "MB on disk"],
        [row(name) for name in commands if name != "bare"],
    )
