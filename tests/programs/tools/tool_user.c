/* Uses the library's own MPI_T, and prints what it finds. The argument spells out the steps. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHOW(call) fprintf(out, "%s = %d\n", #call, (int)(call))

static FILE* out;

static int is_mpitaps(const char* name) {
    return strstr(name, "mpitap_") == name || strcmp(name, "posted_recvq_length") == 0 ||
           strcmp(name, "unexpected_recvq_length") == 0;
}

/* The library's variables keep their indices, and their places in categories. */
static void list(void) {
    int count = 0, index = -1, members[64] = {0};
    SHOW(MPI_T_cvar_get_num(&count));
    SHOW(count);
    SHOW(MPI_T_category_changed(&index));
    SHOW(MPI_T_pvar_get_num(&count));
    for (int i = 0; i < count; i++) {
        char name[128];
        int length = sizeof name, class;
        MPI_Datatype type;
        if (MPI_T_pvar_get_info(i, name, &length, nullptr, &class, &type, nullptr, nullptr, nullptr,
                                nullptr, nullptr, nullptr, nullptr) == MPI_SUCCESS &&
            MPI_T_pvar_get_index(name, class, &index) == MPI_SUCCESS && !is_mpitaps(name))
            fprintf(out, "%d %d %s\n", i, index, name);
    }
    if (MPI_T_category_get_index("ompi_pml_ob1", &index) == MPI_SUCCESS)
        SHOW(MPI_T_category_get_pvars(index, 64, members));
    SHOW(members[0]);
}

static void write_control(void) {
    int index = 0, count, value = 0;
    MPI_T_cvar_handle handle;
    if (MPI_T_cvar_get_index("MPIR_CVAR_BCAST_MIN_PROCS", &index) != MPI_SUCCESS)
        SHOW(MPI_T_cvar_get_index("coll_tuned_alltoall_small_msg", &index));
    SHOW(MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count));
    SHOW(MPI_T_cvar_write(handle, &(int){77}));
    SHOW(MPI_T_cvar_read(handle, &value));
    SHOW(value);
    SHOW(MPI_T_cvar_handle_free(&handle));
}

/* Open MPI's monitoring has one switch for all sessions: nothing may be counted while it is off. */
static void monitor(void) {
    int index, count, rank;
    unsigned long long sent[2] = {0, 0};
    MPI_Comm world = MPI_COMM_WORLD, copy;
    MPI_T_pvar_session session;
    MPI_T_pvar_handle handle;
    SHOW(MPI_T_pvar_session_create(&session));
    if (MPI_T_pvar_get_index("coll_monitoring_messages_count", MPI_T_PVAR_CLASS_SIZE, &index) ==
        MPI_SUCCESS) {
        MPI_Comm_rank(world, &rank);
        SHOW(MPI_T_pvar_handle_alloc(session, index, &world, &handle, &count));
        for (int round = 0; round < 4; round++) {
            SHOW((round % 2 ? MPI_T_pvar_stop : MPI_T_pvar_start)(session, MPI_T_PVAR_ALL_HANDLES));
            MPI_Comm_dup(world, &copy);
            MPI_Barrier(world);
            MPI_Comm_free(&copy);
            SHOW(MPI_T_pvar_read(session, handle, sent));
            SHOW(sent[1 - rank]);
        }
        SHOW(MPI_T_pvar_reset(session, handle));
        SHOW(MPI_T_pvar_readreset(session, handle, sent));
        SHOW(MPI_T_pvar_handle_free(session, &handle));
    }
    SHOW(MPI_T_pvar_session_free(&session));
}

int main(int argc, char** argv) {
    char* text = nullptr;
    size_t size = 0;
    int rank = 0, level = -1;
    out = open_memstream(&text, &size);
    for (const char* step = argv[1]; *step != '\0'; step++) {
        if (*step == 'I')
            SHOW(MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level));
        else if (*step == 'F' && MPI_Comm_rank(MPI_COMM_WORLD, &rank) == MPI_SUCCESS)
            SHOW(MPI_Finalize());
        else if (*step == '(')
            SHOW(MPI_T_init_thread(MPI_THREAD_SINGLE, &level));
        else if (*step == ')')
            SHOW(MPI_T_finalize());
#ifdef BYPASS
        else if (*step == '{')
            SHOW(PMPI_T_init_thread(MPI_THREAD_SINGLE, &level));
        else if (*step == '}')
            SHOW(PMPI_T_finalize());
#endif
        else if (*step == 'q')
            SHOW(MPI_Query_thread(&level));
        else if (*step == 'l')
            list();
        else if (*step == 'w')
            write_control();
        else if (*step == 'm')
            monitor();
        SHOW(level);
    }
    fclose(out);
    if (rank == 0)
        fputs(text, stdout);
    return 0;
}
