from mpi4py import MPI

pair = MPI.COMM_WORLD.Dup()  # SITE MPI_Comm_dup
pair.recv(source=1 - pair.Get_rank())  # SITE recv
