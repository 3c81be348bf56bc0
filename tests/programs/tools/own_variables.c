/* Holds mpitap's own MPI_T variables to the standard. Prints what fails. */
#include <mpi.h>
#include <mpitap/probe.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

MPITAP_DECLARE_COUNTER(solver, cells, "cells", "Cells that were updated");
MPITAP_DECLARE_LEVEL(solver, depth, "grids", "Grids in use");
MPITAP_DECLARE_REGION(solver, sweep, "One sweep");

#define CHECK(condition) ((condition) ? 0 : printf("line %d: %s\n", __LINE__, #condition))
#define OK(call) CHECK((call) == MPI_SUCCESS)

typedef unsigned long long Count;
static MPI_T_pvar_session session, other;
static int rank;

static int index_of(const char* name, int class) {
    int index = -1;
    OK(MPI_T_pvar_get_index(name, class, &index));
    return index;
}

static MPI_T_pvar_handle open_in(MPI_T_pvar_session in, const char* name, int class) {
    MPI_T_pvar_handle handle = MPI_T_PVAR_HANDLE_NULL;
    int count = 0;
    OK(MPI_T_pvar_handle_alloc(in, index_of(name, class), nullptr, &handle, &count));
    CHECK(count == 1);
    return handle;
}

static Count count_of(MPI_T_pvar_handle handle) {
    Count count = -1;
    OK(MPI_T_pvar_read(session, handle, &count));
    return count;
}

static double real_of(MPI_T_pvar_handle handle) {
    double real = -1;
    OK(MPI_T_pvar_read(session, handle, &real));
    return real;
}

static void exchange(int bytes) {
    char out[64] = {0}, in[64];
    MPI_Sendrecv(out, bytes, MPI_BYTE, 1 - rank, 0, in, 64, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static void descriptions(int index) {
    char name[7], help[64];
    int name_length = 0, help_length = sizeof help, class, read_only, continuous, atomic, count;
    int category, members[64], in_category = 0;
    MPI_Datatype type;
    OK(MPI_T_pvar_get_info(index, name, &name_length, nullptr, &class, &type, nullptr, help,
                           &help_length, nullptr, &read_only, &continuous, &atomic));
    CHECK(name_length == sizeof "mpitap_probes_solver_cells");
    CHECK(strcmp(help, "Cells that were updated") == 0 && help_length == (int)strlen(help) + 1);
    CHECK(class == MPI_T_PVAR_CLASS_COUNTER && type == MPI_UNSIGNED_LONG_LONG);
    CHECK(!read_only && !continuous && atomic);
    name_length = sizeof name;
    OK(MPI_T_pvar_get_info(index, name, &name_length, nullptr, nullptr, nullptr, nullptr, nullptr,
                           nullptr, nullptr, nullptr, nullptr, nullptr));
    CHECK(strcmp(name, "mpitap") == 0);

    OK(MPI_T_pvar_get_num(&count));
    CHECK(MPI_T_pvar_get_info(count, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr,
                              nullptr, nullptr, nullptr, nullptr,
                              nullptr) == MPI_T_ERR_INVALID_INDEX);
    CHECK(MPI_T_pvar_get_index("mpitap_probes_solver_cells", MPI_T_PVAR_CLASS_TIMER, &count) ==
          MPI_T_ERR_INVALID_NAME);

    OK(MPI_T_category_get_index("mpitap", &category));
    OK(MPI_T_category_get_info(category, nullptr, nullptr, nullptr, nullptr, nullptr, &count,
                               nullptr));
    OK(MPI_T_category_get_pvars(category, count, members));
    for (int i = 0; i < count; i++)
        in_category += members[i] == index;
    CHECK(in_category == 1);
}

/* Random operations on a handle in each of two sessions, beside a model of them. */
static void random_operations(void) {
    const MPI_T_pvar_session in[2] = {session, other};
    MPI_T_pvar_handle handles[2];
    Count model[2] = {0, 0}, value;
    int started[2] = {0, 0};
    for (int i = 0; i < 2; i++)
        handles[i] = open_in(in[i], "mpitap_transport_bytes", MPI_T_PVAR_CLASS_AGGREGATE);
    for (unsigned step = 0, seed = 6; step < 400; step++) {
        const unsigned drawn = (seed = seed * 1103515245 + 12345) >> 12, i = drawn & 1;
        MPI_T_pvar_handle either = drawn & 2 ? handles[i] : MPI_T_PVAR_ALL_HANDLES;
        const unsigned operation = drawn / 4 % 9;
        if (operation <= 1) {
            started[i] = 1;
            OK(MPI_T_pvar_start(in[i], either));
        } else if (operation == 2) {
            started[i] = 0;
            OK(MPI_T_pvar_stop(in[i], either));
        } else if (operation == 3) {
            model[i] = 0;
            OK(MPI_T_pvar_reset(in[i], either));
        } else if (operation == 4) {
            model[i] = 1000;
            OK(MPI_T_pvar_write(in[i], handles[i], &model[i]));
        }
        if (operation == 5 || operation == 6) {
            OK((operation == 5 ? MPI_T_pvar_read : MPI_T_pvar_readreset)(in[i], handles[i],
                                                                         &value));
            CHECK(value == model[i]);
            model[i] *= operation == 5;
        }
        for (int each = 0; operation >= 7 && each < 2; each++)
            model[each] += started[each] ? step % 64 : 0;
        if (operation >= 7)
            exchange((int)step % 64);
    }
}

static void refusals(void) {
    MPI_T_pvar_handle level = open_in(session, "posted_recvq_length", MPI_T_PVAR_CLASS_LEVEL);
    Count value = 0;
    CHECK(MPI_T_pvar_start(session, level) == MPI_T_ERR_PVAR_NO_STARTSTOP);
    CHECK(MPI_T_pvar_stop(session, level) == MPI_T_ERR_PVAR_NO_STARTSTOP);
    CHECK(MPI_T_pvar_reset(session, level) == MPI_T_ERR_PVAR_NO_WRITE);
    CHECK(MPI_T_pvar_write(session, level, &value) == MPI_T_ERR_PVAR_NO_WRITE);
    CHECK(MPI_T_pvar_readreset(session, level, &value) == MPI_T_ERR_PVAR_NO_WRITE);
    CHECK(MPI_T_pvar_read(other, level, &value) == MPI_T_ERR_INVALID_HANDLE);
    CHECK(MPI_T_pvar_handle_free(other, &level) == MPI_T_ERR_INVALID_HANDLE);
    OK(MPI_T_pvar_reset(session, MPI_T_PVAR_ALL_HANDLES));
    OK(MPI_T_pvar_handle_free(session, &level));
    CHECK(level == MPI_T_PVAR_HANDLE_NULL);
}

static void each_module(void) {
    const int counter = MPI_T_PVAR_CLASS_COUNTER, peak = MPI_T_PVAR_CLASS_HIGHWATERMARK;
    MPI_T_pvar_handle messages = open_in(session, "mpitap_transport_messages", counter),
                      collectives = open_in(session, "mpitap_transport_collectives", counter),
                      accesses = open_in(session, "mpitap_rma_accesses", counter),
                      put = open_in(session, "mpitap_rma_bytes", MPI_T_PVAR_CLASS_AGGREGATE),
                      fenced = open_in(session, "mpitap_rma_synchronization_time",
                                       MPI_T_PVAR_CLASS_TIMER),
                      posted = open_in(session, "mpitap_queues_posted_peak", peak),
                      unexpected = open_in(session, "mpitap_queues_unexpected_peak", peak),
                      cells = open_in(session, "mpitap_probes_solver_cells", counter),
                      depth =
                          open_in(session, "mpitap_probes_solver_depth", MPI_T_PVAR_CLASS_LEVEL),
                      deepest = open_in(session, "mpitap_probes_solver_depth_peak", peak),
                      sweep =
                          open_in(session, "mpitap_probes_solver_sweep", MPI_T_PVAR_CLASS_TIMER);
    MPI_Request requests[30];
    MPI_Win window;
    int *memory, one = 1;
    MPITAP_COUNT(solver, cells, 500);
    MPI_Win_allocate(64, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    OK(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));

    for (int i = 0; i < 30; i++)
        MPI_Send(nullptr, 0, MPI_INT, 1 - rank, 1, MPI_COMM_WORLD);
    exchange(1);
    CHECK(count_of(unexpected) >= 30 && count_of(unexpected) <= 31);
    for (int i = 0; i < 30; i++)
        MPI_Irecv(nullptr, 0, MPI_INT, 1 - rank, 1, MPI_COMM_WORLD, &requests[i]);
    MPI_Waitall(30, requests, MPI_STATUSES_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(count_of(messages) == 31 && count_of(collectives) == 1 && count_of(posted) == 30);

    MPI_Win_fence(0, window);
    for (int i = 0; i < 3; i++)
        MPI_Put(&one, 1, MPI_INT, 1 - rank, i, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    CHECK(count_of(accesses) == 3 && count_of(put) == 12 && real_of(fenced) > 0);
    MPI_Win_free(&window);

    const double before = MPI_Wtime();
    MPITAP_BEGIN(solver, sweep);
    usleep(50000);
    MPITAP_END(solver, sweep);
    const double passed = MPI_Wtime() - before;
    MPITAP_COUNT(solver, cells, 42);
    MPITAP_ADJUST(solver, depth, 9);
    MPITAP_ADJUST(solver, depth, -11);
    CHECK(real_of(sweep) > 0.0495 && real_of(sweep) < passed * 1.01);
    CHECK(count_of(cells) == 42 && real_of(depth) == -2 && real_of(deepest) == 9);
}

int main(int argc, char** argv) {
    int level;
    OK(MPI_T_init_thread(MPI_THREAD_SINGLE, &level));
    const int index = index_of("mpitap_probes_solver_cells", MPI_T_PVAR_CLASS_COUNTER);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    OK(MPI_T_pvar_session_create(&session));
    OK(MPI_T_pvar_session_create(&other));
    descriptions(index);
    random_operations();
    refusals();
    each_module();
    OK(MPI_T_pvar_session_free(&other));
    OK(MPI_T_pvar_session_free(&session));
    OK(MPI_T_finalize());
    CHECK(MPI_T_pvar_get_num(&level) == MPI_T_ERR_NOT_INITIALIZED);
    MPI_Finalize();
    return 0;
}
