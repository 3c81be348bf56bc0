#!/usr/bin/env python3
"""Builds mpitap's variants, and measures what they and their peers add. Use an idle machine."""

import argparse
import os
import shutil
from pathlib import Path

import hpcc
import probe_sites
import reports
import traces
from mpi_calls import PATTERNS, Bench
from results import Row, publish
from tools import Tool, install, preloading

DEFAULT = "timing,queues,rma,transport"
SELECTIONS = {name: name for name in ["none", *DEFAULT.split(","), "eventlog"]}
SELECTIONS |= {"default": DEFAULT, "default+eventlog": DEFAULT + ",eventlog"}
SELECTIONS |= {"default+mpit": DEFAULT + ",mpit"}
PLUGIN_ONLY = ("none", "default+mpit")
BUILDS = ["plugin", "static", "direct"]
PARTS = ["calls", "probes", "instructions", "start-up", "hpcc", "traces", "reports"]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where to build, and to leave the results")
    parser.add_argument("--mpi", nargs="+", default=["openmpi", "mpich"], help="mpicc.* suffixes")
    parser.add_argument("--modules", nargs="+", default=list(SELECTIONS), choices=SELECTIONS)
    parser.add_argument("--builds", nargs="+", default=BUILDS, choices=BUILDS)
    parser.add_argument("--patterns", nargs="+", default=PATTERNS, choices=PATTERNS)
    parser.add_argument("--parts", nargs="+", default=PARTS, choices=PARTS)
    parser.add_argument("--launches", type=int, default=5)
    parser.add_argument("--plugin-prefix", type=Path, help="an installation to use as 'plugin'")
    return parser.parse_args()


def own_tools(options: argparse.Namespace, directory: Path, plugin: Path) -> list[Tool]:
    """A direct module is always on, so each selection needs a build of its own."""
    mpis = "--with-mpi=" + ",".join(f"mpicc.{mpi}" for mpi in options.mpi)
    prefixes = {"plugin": plugin}
    if "static" in options.builds:
        prefixes["static"] = install(directory / "static", [mpis, "--enable-mca-static"])
    tools = []
    for name in options.modules:
        modules = SELECTIONS[name]
        builds = ["plugin"] if name in PLUGIN_ONLY else options.builds
        if "direct" in builds:
            direct = ",".join(f"module-{module}" for module in modules.split(","))
            flags = [mpis, f"--enable-mca-direct={direct}"]
            prefixes["direct"] = install(directory / f"direct-{name}", flags)
        for build in builds:
            tools.append(Tool(name, build, preloading(prefixes[build], module=modules)))
    return tools


def main() -> None:
    options = parse_options()
    directory = options.directory.resolve()
    directory.mkdir(parents=True, exist_ok=True)
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    # What Open MPI chooses on one host anyway, without 200 ms of looking for other networks.
    os.environ.update(OMPI_MCA_pml="ob1", OMPI_MCA_btl="self,vader")
    plugin = (options.plugin_prefix or install(directory / "plugin", [], whole=True)).resolve()
    uses_mpi = "calls" in options.parts or "start-up" in options.parts
    tools = own_tools(options, directory, plugin) if uses_mpi else []

    rows: list[Row] = []
    counting = "instructions" in options.parts
    for mpi in options.mpi if tools else []:
        bench = Bench(mpi, directory, plugin)
        peers = [Tool("EZTrace", wrapper=("eztrace", "-t", mpi))] if shutil.which("eztrace") else []
        if "calls" in options.parts:
            everything = [Tool("bare"), *tools, *peers]
            rows += bench.measure(everything, options.patterns, options.launches, counting)
        if "start-up" in options.parts:
            usual = [t for t in tools if t.build == "plugin" and t.name.startswith(("tim", "def"))]
            bench.time_start_up([Tool("bare"), *usual, *peers], 30 * options.launches)
    if "traces" in options.parts:
        traces.time_reading(Bench(options.mpi[0], directory, plugin), plugin)
    if "hpcc" in options.parts:
        hpcc.compare(directory, plugin, 4 * options.launches)
    if "reports" in options.parts:
        reports.time_commands(directory, plugin, min(options.launches, 3))
    if "probes" in options.parts:
        rows += probe_sites.measure(directory / "probes", plugin, options.launches, counting)
    if rows:
        publish(rows, directory)


if __name__ == "__main__":
    main()
