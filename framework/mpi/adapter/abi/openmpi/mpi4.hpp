// The functions of MPI 4 that Open MPI 5 added without changing its ABI. With them, an adapter that
// is built against Open MPI 4 sees every message, request and communicator on 5 too.
#pragma once

#include <mpi.h>

#if OMPI_MAJOR_VERSION < 5
using MPI_Session = struct ompi_instance_t*;

#define MPITAP_DECLARE(name, ...) extern "C" int MPI_##name(__VA_ARGS__), PMPI_##name(__VA_ARGS__)
#define MPITAP_PERSISTENT(name, ...)                                                               \
    MPITAP_DECLARE(name##_init, __VA_ARGS__, MPI_Comm, MPI_Info, MPI_Request*)
// A buffer with its count and type, or with a count and a displacement for each rank.
#define MPITAP_BLOCK void*, int, MPI_Datatype
#define MPITAP_BLOCKS void*, const int*, const int*, MPI_Datatype
#define MPITAP_TYPED_BLOCKS(Displacement)                                                          \
    void*, const int*, const Displacement*, const MPI_Datatype*

MPITAP_DECLARE(Session_init, MPI_Info, MPI_Errhandler, MPI_Session*);
MPITAP_DECLARE(Session_finalize, MPI_Session*);
MPITAP_DECLARE(Session_call_errhandler, MPI_Session, int);
MPITAP_DECLARE(Session_create_errhandler, void (*)(MPI_Session*, int*, ...), MPI_Errhandler*);
MPITAP_DECLARE(Session_get_errhandler, MPI_Session, MPI_Errhandler*);
MPITAP_DECLARE(Session_set_errhandler, MPI_Session, MPI_Errhandler);
MPITAP_DECLARE(Session_get_info, MPI_Session, MPI_Info*);
MPITAP_DECLARE(Session_set_info, MPI_Session, MPI_Info);
MPITAP_DECLARE(Session_get_num_psets, MPI_Session, MPI_Info, int*);
MPITAP_DECLARE(Session_get_nth_pset, MPI_Session, MPI_Info, int, int*, char*);
MPITAP_DECLARE(Session_get_pset_info, MPI_Session, const char*, MPI_Info*);
MPITAP_DECLARE(Group_from_session_pset, MPI_Session, const char*, MPI_Group*);
MPITAP_DECLARE(Comm_create_from_group, MPI_Group, const char*, MPI_Info, MPI_Errhandler, MPI_Comm*);
MPITAP_DECLARE(Intercomm_create_from_groups, MPI_Group, int, MPI_Group, int, const char*, MPI_Info,
               MPI_Errhandler, MPI_Comm*);
MPITAP_DECLARE(Comm_idup_with_info, MPI_Comm, MPI_Info, MPI_Comm*, MPI_Request*);
MPITAP_DECLARE(Info_create_env, int, char**, MPI_Info*);
MPITAP_DECLARE(Info_get_string, MPI_Info, const char*, int*, char*, int*);

MPITAP_DECLARE(Isendrecv, const MPITAP_BLOCK, int, int, MPITAP_BLOCK, int, int, MPI_Comm,
               MPI_Request*);
MPITAP_DECLARE(Isendrecv_replace, MPITAP_BLOCK, int, int, int, int, MPI_Comm, MPI_Request*);

MPITAP_PERSISTENT(Psend, const void*, int, MPI_Count, MPI_Datatype, int, int);
MPITAP_PERSISTENT(Precv, void*, int, MPI_Count, MPI_Datatype, int, int);
MPITAP_DECLARE(Pready, int, MPI_Request);
MPITAP_DECLARE(Pready_range, int, int, MPI_Request);
MPITAP_DECLARE(Pready_list, int, int*, MPI_Request);
MPITAP_DECLARE(Parrived, MPI_Request, int, int*);

MPITAP_DECLARE(Barrier_init, MPI_Comm, MPI_Info, MPI_Request*);
MPITAP_PERSISTENT(Bcast, MPITAP_BLOCK, int);
MPITAP_PERSISTENT(Reduce, const void*, MPITAP_BLOCK, MPI_Op, int);
MPITAP_PERSISTENT(Allreduce, const void*, MPITAP_BLOCK, MPI_Op);
MPITAP_PERSISTENT(Scan, const void*, MPITAP_BLOCK, MPI_Op);
MPITAP_PERSISTENT(Exscan, const void*, MPITAP_BLOCK, MPI_Op);
MPITAP_PERSISTENT(Reduce_scatter, const void*, void*, const int*, MPI_Datatype, MPI_Op);
MPITAP_PERSISTENT(Reduce_scatter_block, const void*, MPITAP_BLOCK, MPI_Op);
MPITAP_PERSISTENT(Gather, const MPITAP_BLOCK, MPITAP_BLOCK, int);
MPITAP_PERSISTENT(Gatherv, const MPITAP_BLOCK, MPITAP_BLOCKS, int);
MPITAP_PERSISTENT(Scatter, const MPITAP_BLOCK, MPITAP_BLOCK, int);
MPITAP_PERSISTENT(Scatterv, const MPITAP_BLOCKS, MPITAP_BLOCK, int);
MPITAP_PERSISTENT(Allgather, const MPITAP_BLOCK, MPITAP_BLOCK);
MPITAP_PERSISTENT(Allgatherv, const MPITAP_BLOCK, MPITAP_BLOCKS);
MPITAP_PERSISTENT(Alltoall, const MPITAP_BLOCK, MPITAP_BLOCK);
MPITAP_PERSISTENT(Alltoallv, const MPITAP_BLOCKS, MPITAP_BLOCKS);
MPITAP_PERSISTENT(Alltoallw, const MPITAP_TYPED_BLOCKS(int), MPITAP_TYPED_BLOCKS(int));
MPITAP_PERSISTENT(Neighbor_allgather, const MPITAP_BLOCK, MPITAP_BLOCK);
MPITAP_PERSISTENT(Neighbor_allgatherv, const MPITAP_BLOCK, MPITAP_BLOCKS);
MPITAP_PERSISTENT(Neighbor_alltoall, const MPITAP_BLOCK, MPITAP_BLOCK);
MPITAP_PERSISTENT(Neighbor_alltoallv, const MPITAP_BLOCKS, MPITAP_BLOCKS);
MPITAP_PERSISTENT(Neighbor_alltoallw, const MPITAP_TYPED_BLOCKS(MPI_Aint),
                  MPITAP_TYPED_BLOCKS(MPI_Aint));
#endif
