"""The jobs to check: where each program comes from, its input, and which results are compared."""
import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from packages import Packages, output_of
from recording import Recording, differences, total

MPIS = ("openmpi", "mpich")


@dataclass
class Job:
    name: str
    mpi: str
    ranks: int
    command: list[str | Path]
    # From the directory that it ran in, where rank 0's stdout and stderr are `output`.
    results: Callable[[Path], list[str]]
    # Matches each result that says a test has passed, of which there must be some.
    passed: str
    inputs: dict[str, str] = field(default_factory=dict)
    # Whether every message that it sends is received, in sight of the recording.
    balanced: bool = True
    # Yields what is wrong with the recording, beyond what holds for every job.
    totals: Callable[[Recording], Iterable[str]] = lambda recording: ()


def matches(pattern: str, file: str = "output") -> Callable[[Path], list[str]]:
    return lambda directory: re.findall(pattern, (directory / file).read_text(), re.MULTILINE)


def digest(content: bytes) -> str:
    return f"{len(content)} bytes, SHA-256 {hashlib.sha256(content).hexdigest()}"


def mpi4py(packages: Packages) -> Iterator[Job]:
    root = packages.debian("python3-mpi4py")
    suites: dict[str, list[str | Path]] = {
        "openmpi": ["env", f"PYTHONPATH={root}/usr/lib/python3/dist-packages", "/usr/bin/python3",
                    packages.debian_source("mpi4py", "bookworm") / "test/runtests.py"],
        "mpich": [packages.conda("mpi4py", "mpich", "mpich=4.0", "mpi4py=4.0.3") / "python3",
                  packages.debian_source("mpi4py", "trixie") / "test/main.py"]}
    outcomes = matches(r"^test\w+ \(.*|^(?:ok|OK|FAILED).*")
    for mpi, suite in suites.items():
        # Some tests pause the recording, spawn, or cancel sends, which only MPICH can.
        # Those of fault tolerance and of locks hang on MPICH 4.0 by itself, and those of thread
        # pools race with a timer.
        most = ["-e", "environ|spawn|ulfm|util_sync|util_pool"]
        most += ["-x", "Cancel"] if mpi == "mpich" else []
        # Open MPI 4.1 by itself hangs now and then in the longer series of spawns.
        rest = ["-k", "environ", "-k", "TestSpawnSelf.test"]
        rest += ["-k", "Cancel"] if mpi == "mpich" else []
        for ranks in 1, 2:
            yield Job(f"most-{ranks}", mpi, ranks, [*suite, "-v", *most], outcomes, r"\bok$")
            yield Job(f"rest-{ranks}", mpi, ranks, [*suite, "-v", *rest], outcomes, r"\bok$",
                      balanced=False)


def scalapack(packages: Packages) -> Iterator[Job]:
    def without_timings(directory: Path) -> list[str]:
        lines = (directory / "output").read_text().splitlines()
        return [re.sub(r"(?<=WALL)(.*?) +[\d*.-]*[.*][\d*. -]*", r"\1 ", line) for line in lines]

    data = packages.debian("scalapack-mpi-test", "scalapack-test-common") / "usr/share/scalapack"
    inputs = {file.name: file.read_text() for file in data.rglob("*.dat")}
    for mpi in MPIS:
        # Not xdllt, which now and then deadlocks by itself.
        for test in "xdlu xdqr xdinv xdgblu xdhrd xdtrd xdbrd xznep".split():
            yield Job(test, mpi, 4, [packages.libraries / f"scalapack/{mpi}-tests" / test],
                      without_timings, "PASSED", inputs)


def hdf5(packages: Packages) -> Iterator[Job]:
    def written(recording: Recording) -> Iterator[str]:
        calls = [row for row in recording.table("timing.calls", kind="io")
                 if "h5perf" in row["site"] or "do_" in row["site"]]
        for column in "bytes_sent", "bytes_received":
            yield from differences(f"h5perf's own {column}", total(calls, column), 2 * 2 * 65536)

    for mpi in MPIS:
        tools = packages.conda("hdf5", mpi, f"{mpi}<4.2", f"hdf5=1.14.*=mpi_{mpi}_*")

        def contents(directory: Path, tools: Path = tools) -> list[str]:
            return [digest((directory / "#pio_tmp_1.mpio").read_bytes()),
                    digest(output_of(tools / "h5dump", "#pio_tmp_1.h5", cwd=directory).encode()),
                    *matches(r"(?i).*(?:error|fail).*")(directory)]

        for name, options in (("independent", "-I -B 1K -e 64K -x 16K -X 16K"),
                              ("collective", "-C -I -B 1K -e 64K -x 16K -X 16K"),
                              ("chunked", "-C -c -B 4K -e 64K -x 16K -X 16K")):
            yield Job(name, mpi, 2, ["env", "HDF5_NOCLEANUP=1", tools / "h5perf",
                                     *f"-A mpiio,phdf5 -p 2 -d 2 -D v {options}".split()],
                      contents, "SHA-256", totals=written)


def hpcc(packages: Packages) -> Iterator[Job]:
    root = packages.debian("hpcc")
    example = (root / "usr/share/doc/hpcc/examples/_hpccinf.txt").read_text()
    yield Job("N=500", "openmpi", 4, [root / "usr/bin/hpcc"],
              matches(r"^(?:Success|HPL_[RAXB]norm.|\w+_(?:maxErr|Errors|residual))=.*",
                      "hpccoutf.txt"),
              "Success=1", {"hpccinf.txt": re.sub(r"(?m)^1000 ", "500 ", example)})


def lammps(packages: Packages) -> Iterator[Job]:
    root = packages.debian("lammps", "lammps-examples")
    for name in "melt", "peptide":
        example = root / "usr/share/lammps/examples" / name
        inputs = {file.name: file.read_text() for file in example.glob(f"*.{name}")}
        inputs["in"] = re.sub(r"(?m)^run\s.*", "run 50", inputs[f"in.{name}"])
        yield Job(name, "openmpi", 4, [root / "usr/bin/lmp", "-in", "in"],
                  matches(r"^(?: +\d+(?: +-?[\d.]+){5} *|\w+ += .*)$"), r"\d", inputs)


def gromacs(packages: Packages) -> Iterator[Job]:
    gmx = packages.debian("gromacs") / "usr/bin/gmx"
    water = packages.directory / "water"
    water.mkdir(exist_ok=True)
    (water / "topol.top").write_text('#include "oplsaa.ff/forcefield.itp"\n'
                                     '#include "oplsaa.ff/spc.itp"\n'
                                     "[system]\nwater\n[molecules]\n")
    (water / "grompp.mdp").write_text("nsteps = 100\ncoulombtype = PME\n")
    for step in "solvate -cs -box 3 -p -o conf.gro", "grompp":
        output_of(gmx, "-quiet", "-nobackup", *step.split(), cwd=water)
    for name, ranks, options in ("domains", 2, "-npme 0"), ("separate-pme", 3, "-npme 1"):
        yield Job(name, "openmpi", ranks,
                  [f"{gmx}_mpi", "mdrun", "-s", water / "topol.tpr", "-reprod", *options.split()],
                  lambda directory: [digest((directory / file).read_bytes())
                                     for file in ("confout.gro", "ener.edr")], "SHA-256")


def netpipe(packages: Packages) -> Iterator[Job]:
    root = packages.debian("netpipe-openmpi", "netpipe-mpich2")
    for mpi, program in ("openmpi", "NPopenmpi"), ("mpich", "NPmpich2"):
        for name, *options in (["plain"], ["preposted", "-a"], ["synchronous", "-S"],
                               ["streaming", "-s"]):
            yield Job(name, mpi, 2, [root / "usr/bin" / program, "-i", "-n", "10", *options],
                      matches(r"\d+ bytes .*"), "Integrity check passed")


def ring(packages: Packages) -> Iterator[Job]:
    ranks, rounds = 64, 10

    def known(recording: Recording) -> Iterator[str]:
        def each_rank(table: str, *columns: str, **where: str) -> list[list[int]]:
            return sorted([int(row[column]) for column in ("rank", *columns)]
                          for row in recording.table(table, **where))

        everyone = range(ranks)
        yield from differences("sent", each_rank("transport.peers", "peer", "messages", "bytes"),
                               [[r, (r + 1) % ranks, rounds, rounds * 4 * (r + 1)]
                                for r in everyone])
        yield from differences("received",
                               each_rank("timing.calls", "bytes_received", function="MPI_Irecv"),
                               [[r, rounds * 4 * (r or ranks)] for r in everyone])
        yield from differences("put", each_rank("rma.targets", "target", "calls", "bytes"),
                               [[r, (r + 1) % ranks, rounds, rounds * 4] for r in everyone])
        yield from differences("reduced", each_rank("transport.collectives", "calls", "bytes_sent"),
                               [[r, rounds, rounds * 4] for r in everyone])

    for mpi in MPIS:
        yield Job(f"{ranks}-ranks", mpi, ranks, [packages.built("ring.c", f"mpicc.{mpi}")],
                  matches("^total.*"), "total", totals=known)


PROGRAMS = {jobs.__name__: jobs
            for jobs in (mpi4py, scalapack, hdf5, hpcc, lammps, gromacs, netpipe, ring)}
