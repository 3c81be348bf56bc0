/* Written for an MPICH built with --enable-mpit-pvars: it knows nothing of mpitap.
   queue_lengths COUNT [multiple | monitor | serialized] */
#include <mpi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static MPI_T_pvar_session session;
static MPI_T_pvar_handle unexpected, posted;
static atomic_int done;

static MPI_T_pvar_handle open_level(const char* wanted) {
    int variables, count;
    MPI_T_pvar_get_num(&variables);
    for (int index = 0; index < variables; index++) {
        char name[128], help[256];
        int name_length = sizeof name, help_length = sizeof help;
        int verbosity, class, binding, read_only, continuous, atomic;
        MPI_Datatype type;
        MPI_T_enum words;
        MPI_T_pvar_handle handle;
        if (MPI_T_pvar_get_info(index, name, &name_length, &verbosity, &class, &type, &words, help,
                                &help_length, &binding, &read_only, &continuous,
                                &atomic) == MPI_SUCCESS &&
            strcmp(name, wanted) == 0 && class == MPI_T_PVAR_CLASS_LEVEL && type == MPI_UNSIGNED &&
            binding == MPI_T_BIND_NO_OBJECT && read_only && continuous &&
            MPI_T_pvar_handle_alloc(session, index, nullptr, &handle, &count) == MPI_SUCCESS &&
            count == 1)
            return handle;
    }
    return MPI_T_PVAR_HANDLE_NULL;
}

static void show(const char* when, MPI_T_pvar_handle handle) {
    unsigned length;
    if (handle == MPI_T_PVAR_HANDLE_NULL)
        printf("%s absent\n", when);
    else if (MPI_T_pvar_read(session, handle, &length) != MPI_SUCCESS)
        printf("%s unknown\n", when);
    else
        printf("%s %u\n", when, length);
}

static void* monitor(void* most) {
    for (unsigned length; !done;)
        if (MPI_T_pvar_read(session, unexpected, &length) != MPI_SUCCESS ||
            length > *(unsigned*)most)
            abort();
    return nullptr;
}

static void signal_to(int peer) {
    MPI_Send(nullptr, 0, MPI_INT, peer, 2, MPI_COMM_WORLD);
}

static void signal_from(int peer) {
    MPI_Recv(nullptr, 0, MPI_INT, peer, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void drain(unsigned count) {
    for (unsigned i = 0; i < count; i++)
        MPI_Recv(nullptr, 0, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) {
    const char* mode = argc > 2 ? argv[2] : "";
    const unsigned count = (unsigned)strtoul(argv[1], nullptr, 10);
    unsigned most = count + 10;
    const int monitored = strcmp(mode, "monitor") == 0;
    const int serialized = strcmp(mode, "serialized") == 0;
    int rank, level;
    pthread_t thread;
    MPI_Request requests[7];
    MPI_T_init_thread(monitored || serialized ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_T_pvar_session_create(&session);
    unexpected = open_level("unexpected_recvq_length");
    posted = open_level("posted_recvq_length");
    MPI_Init_thread(&argc, &argv,
                    strcmp(mode, "multiple") == 0 ? MPI_THREAD_MULTIPLE
                    : serialized                  ? MPI_THREAD_SERIALIZED
                                                  : MPI_THREAD_FUNNELED,
                    &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (monitored)
        pthread_create(&thread, nullptr, monitor, &most);

    if (rank == 0) {
        for (unsigned i = 0; i < count; i++)
            MPI_Send(nullptr, 0, MPI_INT, 1, 1, MPI_COMM_WORLD);
        signal_to(1);
        signal_from(1);
        for (int i = 0; i < 7; i++)
            MPI_Send(nullptr, 0, MPI_INT, 1, 3, MPI_COMM_WORLD);
    } else {
        signal_from(0);
        /* Time for a sample, and a call to take it in, for a reader that gets only those. */
        usleep(serialized ? 100000 : 0);
        MPI_Iprobe(0, 2, MPI_COMM_WORLD, &level, MPI_STATUS_IGNORE);
        show("flooded", unexpected);
        drain(10);
        show("less ten", unexpected);
        drain(count - 10);
        show("drained", unexpected);
        for (int i = 0; i < 7; i++)
            MPI_Irecv(nullptr, 0, MPI_INT, i < 5 ? 0 : MPI_ANY_SOURCE, 3, MPI_COMM_WORLD,
                      &requests[i]);
        show("posted", posted);
        usleep(serialized ? 100000 : 0);
        signal_to(0);
        MPI_Waitall(7, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Finalize();
    done = 1;
    if (monitored)
        pthread_join(thread, nullptr);
    if (rank == 1)
        show("finalized", posted);
    return 0;
}
