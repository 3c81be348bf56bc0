"""callcost.py CALLS ROUNDS PATTERN: callcost.c's one-rank patterns through mpi4py.

A tool cannot be bypassed from here, so this prints the whole time of a call.
"""

import json
import sys
import timeit

MADE = """
from array import array
from mpi4py import MPI
world, out, into = MPI.COMM_WORLD, array("d", [0]), array("d", [0])
"""
# A loop's body, and how many MPI calls mpi4py makes for it.
PATTERNS = {
    "null": ("world.Send(out, MPI.PROC_NULL)", 1),
    "self": ("MPI.Request.Waitall([world.Irecv(into, 0), world.Isend(out, 0)])", 5),
    "reduce": ("world.Allreduce(out, into)", 4),
}

if __name__ == "__main__":
    body, calls = PATTERNS[sys.argv[3]]
    loops, rounds = int(sys.argv[1]) // calls, int(sys.argv[2])
    least = min(timeit.repeat(body, MADE, number=loops, repeat=rounds))
    print(json.dumps({"calls": loops * calls * rounds, "taken": least * 1e9 / loops / calls}))
