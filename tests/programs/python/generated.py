# Code that is freed after each use, so that later code has its address. Prints how often.
import random

from mpi4py import MPI

random.seed(1)
lines = list(range(1, 41)) * 25
random.shuffle(lines)
addresses = set()
for line in lines:
    call = "MPI.COMM_SELF.Barrier()" if line % 4 < 2 else "MPI.COMM_SELF.Get_rank()"
    code = compile("\n" * (line - 1) + call, f"<made{line % 2}>", "exec")
    addresses.add(id(code))
    exec(code, {"MPI": MPI})
    del code
print(len(lines) - len(addresses))
