/* The loops of MPI calls that callcost times. */
#pragma once

struct pattern {
    const char* name;
    void (*bare)(long loops);   /* Through PMPI_*. */
    void (*tapped)(long loops); /* Through MPI_*. */
    long calls;                 /* In one loop. */
    int threads;                /* Unless zero, so many run it under MPI_THREAD_MULTIPLE. */
    void (*open)(void);         /* Makes what it uses. This and `close` may be null. */
    void (*close)(void);
};

/* Null if there is none. */
const struct pattern* find_pattern(const char* name);

/* This process's. */
extern int rank;
