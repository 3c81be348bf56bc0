# Daemon threads are still calling MPI while the interpreter frees their frames.
import threading
import time

import mpi4py

mpi4py.rc.finalize = False
from mpi4py import MPI  # noqa: E402


def poll(started):
    while True:
        MPI.COMM_SELF.Iprobe()  # SITE MPI_Iprobe
        started.set()


class Last:
    def __del__(self, comm=MPI.COMM_SELF, finalize=MPI.Finalize, sleep=time.sleep):
        sleep(0.2)
        comm.Barrier()  # SITE MPI_Barrier
        finalize()


MPI.last = Last()
for _ in range(8):
    event = threading.Event()
    threading.Thread(target=poll, args=[event], daemon=True).start()
    event.wait()
