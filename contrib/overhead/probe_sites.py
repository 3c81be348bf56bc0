"""What probes add to minimatch: mpitap's four modes, LTTng-UST and USDT, by probecost.c."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from results import COUNTS, Row
from tools import CALLGRIND, HERE, counts_in, figures_in, flush_seconds, preloading, run

MINIMATCH = HERE.parent / "minimatch"
SITES, SITES_ALONE = 7, 64
# What to switch on, and how often an exchange reaches it.
KINDS = {
    "counter on": ("transport.bytes,rma.puts", 3),
    "level on": ("queue.posted", 1),
    "region on": ("transport.progress", 1),
    "event on": ("queue.matched", 1),
    "all on": ("all", SITES),
}


@dataclass
class Case:
    row: Row
    library: Path
    hits: int
    settings: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()


def build_library(directory: Path, *flags: str) -> Path:
    directory.mkdir(parents=True, exist_ok=True)
    library = directory / "libminimatch.so"
    sources = MINIMATCH / "minimatch.c", HERE / "alone.c"
    run(["cc", "-O2", "-shared", "-fPIC", *sources, *flags, "-o", library])
    return library


def own_cases(directory: Path, prefix: Path) -> Iterator[Case]:
    for mode in ("out", "flag", "patched", "always"):
        flags = f"-I{MINIMATCH}", f"-I{prefix}/include", f"-DMPITAP_PROBES=MPITAP_{mode.upper()}"
        library = build_library(directory / mode, *flags)
        if mode == "out":
            yield Case(Row("minimatch", "exchange", "bare", mode), library, 1)
            continue
        yield Case(Row("minimatch", "site off", "mpitap", mode), library, SITES)
        for kind, (select, hits) in KINDS.items():
            if mode == "always" and select != "all":
                continue
            # Only with the log is every event kept, as LTTng keeps it.
            modules = "probes,eventlog" if kind == "event on" else "probes"
            settings = preloading(prefix, module=modules, module_probes_select=select)
            yield Case(Row("minimatch", kind, "mpitap", mode), library, hits, settings)


def has_header(name: str) -> bool:
    command = ["cc", "-E", "-include", name, "-x", "c", os.devnull]
    if subprocess.run(command, capture_output=True).returncode != 0:
        print(f"{name} is missing, so its rows are left out", file=sys.stderr)
        return False
    return True


def peer_cases(directory: Path) -> Iterator[Case]:
    if has_header("lttng/tracepoint.h"):
        flags = f"-I{HERE}/lttng", f"{HERE}/lttng/provider.c", "-llttng-ust"
        library = build_library(directory / "lttng", *flags)
        yield Case(Row("minimatch", "site off", "LTTng-UST", ""), library, SITES)
        if shutil.which("lttng-sessiond"):
            yield Case(Row("minimatch", "event on", "LTTng-UST", ""), library, 1)
    if has_header("sys/sdt.h"):
        library = build_library(directory / "usdt", f"-I{HERE}/usdt")
        yield Case(Row("minimatch", "site off", "USDT", ""), library, SITES)
        # The event has a site for each way of matching; the exchange reaches one.
        sites = re.findall(r"Name: matched\s+Location: (\w+)", run(["readelf", "-n", library]))
        if os.geteuid() == 0:
            arguments = (str(library), *sites)
            yield Case(Row("minimatch", "event on", "USDT", ""), library, 1, (), arguments)


@contextmanager
def lttng_session(directory: Path) -> Iterator[None]:
    daemon = subprocess.Popen(["lttng-sessiond", "--no-kernel", "--quiet"])
    try:
        while daemon.poll() is None and subprocess.call(["lttng", "-nq", "list"]) != 0:
            time.sleep(0.1)
        run(["lttng", "-n", "create", "probecost", f"--output={directory}/lttng"])
        # With room for the whole run, since a dropped event is cheaper than a kept one.
        run(["lttng", "-n", "enable-channel", "-u", "--subbuf-size=8M", "--num-subbuf=4", "all"])
        run(["lttng", "-n", "enable-event", "-u", "-c", "all", "minimatch:matched"])
        run(["lttng", "-n", "start"])
        yield
    finally:
        subprocess.call(["lttng", "-nq", "destroy", "probecost"])
        daemon.terminate()
        daemon.wait()


def measure(directory: Path, prefix: Path, launches: int, counting: bool) -> list[Row]:
    cases = [*own_cases(directory, prefix), *peer_cases(directory)]
    program = directory / "probecost"
    linking = f"-L{cases[0].library.parent}", "-lminimatch"
    run(["cc", "-O2", HERE / "probecost.c", *linking, "-o", program])

    def launch(case: Case, where: Path, *front: str) -> dict[str, float]:
        rounds = "1" if front else "20" if case.arguments else "200"
        logged = case.row.tool == "LTTng-UST" and case.row.operation == "event on"
        with lttng_session(where) if logged else nullcontext():
            settings = [f"LD_LIBRARY_PATH={case.library.parent}", *case.settings]
            command = ["env", *settings, *front, str(program), rounds, *case.arguments]
            return figures_in(run(command, where))[0]

    for _ in range(launches):
        for case in cases:
            with tempfile.TemporaryDirectory(dir=directory) as where:
                figures = launch(case, Path(where))
                taken = figures["taken"]
                if any("eventlog" in setting for setting in case.settings):
                    taken += flush_seconds(prefix, Path(where)) * 1e9 / figures["calls"]
            case.row.taken.append(taken)
            case.row.floors.append(figures["floor"])
    for case in cases:
        bare = min(cases[0].row.taken) if case is not cases[0] else 0
        case.row.nanoseconds = [(taken - bare) / case.hits for taken in case.row.taken]

    def count(case: Case) -> list[Counter[str]]:
        """For 1000 exchanges, and for 1000 calls of the sites alone."""
        with tempfile.TemporaryDirectory(dir=directory) as where:
            loops = int(launch(case, Path(where), *CALLGRIND)["counted"]) // 1000
            dumps = [counts_in(dump) for dump in sorted(Path(where).glob("counts.*.*"))]
        return [Counter({name: dump[name] // loops for name in COUNTS}) for dump in dumps]

    rows = [case.row for case in cases]
    if not counting:
        return rows
    base, base_alone = count(cases[0])
    cases[0].row.counts = {name: base[name] / 1000 for name in COUNTS}
    for case in cases[1:]:
        if case.arguments:  # The kernel's work, which callgrind cannot see.
            continue
        mixed, alone = count(case)
        case.row.counts = {n: (mixed[n] - base[n]) / 1000 / case.hits for n in COUNTS}
        if case.row.operation == "site off":
            counts = {n: (alone[n] - base_alone[n]) / 1000 / SITES_ALONE for n in COUNTS}
            row = replace(case.row, operation="site off, alone", taken=[], nanoseconds=[],
                          counts=counts)
            rows.insert(rows.index(case.row), row)
    return rows
