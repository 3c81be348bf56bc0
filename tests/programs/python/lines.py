# Each line marked `CALLS n FUNCTION CALLER` makes n such calls on each rank.
import atexit
import threading
from array import array

from mpi4py import MPI  # CALLS 1 MPI_Init_thread <module>
from mpi4py.util import pkl5

world = MPI.COMM_WORLD
me = world.Get_rank()  # CALLS 1 MPI_Comm_rank <module>


def meet(comm):
    comm.Barrier()  # CALLS 7 MPI_Barrier meet


def two_on_a_line(v):
    world.Bcast(v), world.Barrier()  # CALLS 1 MPI_Bcast two_on_a_line, 1 MPI_Barrier two_on_a_line


def steps():
    for _ in range(3):
        yield world.Barrier()  # CALLS 3 MPI_Barrier steps


async def later():
    world.Barrier()  # CALLS 1 MPI_Barrier later


def größe_网格():
    return world.Get_size()  # CALLS 1 MPI_Comm_size größe_网格


def add(mine, total, datatype):
    MPI.COMM_SELF.Barrier()  # CALLS 1 MPI_Barrier add


def work(comm):
    for _ in range(500):
        comm.Barrier()  # CALLS 2000 MPI_Barrier work
        comm.Get_rank()  # CALLS 2000 MPI_Comm_rank work


def at_exit():
    world.Barrier()  # CALLS 1 MPI_Barrier at_exit


for _ in range(7):
    meet(world)
two_on_a_line(array("i", [me]))
list(steps())
for _ in later().__await__():
    pass
größe_网格()

one, other = array("i", [1]), array("i", [2])
operation = MPI.Op.Create(add)
operation.Reduce_local(one, other)  # CALLS 1 MPI_Reduce_local <module>

half = world.Split(me)  # CALLS 1 MPI_Comm_split <module>
wrapped = pkl5.Intracomm(half)
request = wrapped.isend("through mpi4py's own Python", 0)  # CALLS 2 MPI_Isend <module>
wrapped.recv(source=0)
request.wait()

threads = [threading.Thread(target=work, args=[half.Dup()]) for _ in range(4)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
atexit.register(at_exit)
