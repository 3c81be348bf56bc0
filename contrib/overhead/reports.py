"""How long the commands that read runs take, for few ranks and for many."""

import shutil
import tempfile
from pathlib import Path

from many_ranks import multiply
from results import print_table
from tools import HERE, run
from traces import analyse

MELT = "/usr/share/lammps/examples/melt/in.melt"
SIZES = (2, 1000, 10000)
COMMANDS = (
    "report run",
    "report run --table timing.calls --format csv",
    "report run --format html",
    "diff run run",
    "mean -q -o mean run run",
)


def time_commands(directory: Path, prefix: Path, tries: int) -> None:
    mpitap = str(prefix / "bin/mpitap")
    run(["mpicc.openmpi", "-g", "-O2", HERE.parent / "examples/halo.c", "-o", directory / "halo"])
    for name, job in (("halo", [str(directory / "halo")]), ("LAMMPS", ["lmp", "-in", MELT])):
        rows = [[command] for command in COMMANDS]
        with tempfile.TemporaryDirectory(dir=directory) as temporary:
            where = Path(temporary)
            launch = ["mpiexec.openmpi", "-n", "2", *job]
            run([mpitap, "run", "-q", "-o", "real", "--", *launch], where)
            for size in SIZES:
                multiply(where / "real", where / "run", size)
                for row in rows:
                    command = ["sh", "-c", f'rm -rf mean; exec "$0" {row[0]}', mpitap]
                    seconds, megabytes = analyse(command, where, tries)
                    row.append(f"{seconds:.2f} ({megabytes:.0f} MB)")
                shutil.rmtree(where / "run")
        heading = ["command", *(f"{size} ranks" for size in SIZES)]
        print_table(f"{name}: seconds (and peak memory)", heading, rows)
