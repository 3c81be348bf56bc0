"""Building mpitap's variants, running programs under them, and reading what they leave."""

import csv
import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
CALLGRIND = [
    "valgrind",
    "--tool=callgrind",
    "--branch-sim=yes",
    "--cache-sim=yes",
    "--toggle-collect=counted",
    "--dump-after=counted",
    "--compress-strings=no",
    "--callgrind-out-file=counts.%p",
]


@dataclass(frozen=True)
class Tool:
    """One way of running a process: variables to set, and a command to put in front."""

    name: str
    build: str = ""
    settings: tuple[str, ...] = ()
    wrapper: tuple[str, ...] = ()


def run(command: Sequence[str | Path], directory: Path | None = None) -> str:
    done = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    if done.returncode != 0 or "mpitap: " in done.stderr:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout[-2000:]}{done.stderr}")
    return done.stdout


def figures_in(output: str) -> list[dict[str, float]]:
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]


def preloading(prefix: Path, **parameters: str) -> tuple[str, ...]:
    settings = (f"MPITAP_MCA_{name}={value}" for name, value in parameters.items())
    return (f"LD_PRELOAD={prefix}/lib/libmpitap.so", "MPITAP_MCA_output=run", *settings)


def install(directory: Path, options: list[str], whole: bool = False) -> Path:
    """Builds in `directory`, and returns the prefix. Unless `whole`, only what records."""
    print(f"Building {directory.name}", file=sys.stderr, flush=True)
    prefix = directory / "install"
    if not (directory / "Makefile").exists():
        directory.mkdir(parents=True, exist_ok=True)
        run([HERE.parent.parent / "configure", f"--prefix={prefix}", *options], directory)
    run(["make", f"-j{os.cpu_count()}", "install" if whole else "install-recording"], directory)
    return prefix


def flush_seconds(prefix: Path, directory: Path) -> float:
    """Of rank 0."""
    command: list[str | Path] = [prefix / "bin/mpitap", "report", "run", "--format", "csv"]
    threads = csv.DictReader(run([*command, "--table", "eventlog.threads"], directory).splitlines())
    return sum(float(thread["flush_seconds"]) for thread in threads if thread["rank"] == "0")


def size_of(files: list[Path]) -> int:
    return sum(file.stat().st_size for file in files if file.is_file())


def counts_in(dump: Path, objects: str = "") -> Counter[str]:
    """The events of a callgrind dump, in the binaries with `objects` in their name or folder."""
    totals: Counter[str] = Counter()
    names: list[str] = []
    wanted, inclusive = False, False
    for line in dump.read_text().splitlines():
        if line.startswith("events:"):
            names = line.split()[1:]
        elif line.startswith("ob="):
            wanted = objects in "/".join(line.split("/")[-2:])
        elif line[:1] in list("0123456789+-*") and wanted and not inclusive:
            totals.update(dict(zip(names, map(int, line.split()[1:]))))
        inclusive = line.startswith("calls=")
    return totals
