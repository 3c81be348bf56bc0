/* What both benchmarks measure with, and against. */
#pragma once

#include <time.h>
#include <x86intrin.h>

static inline void two_clock_reads(long loops) {
    static volatile unsigned long long sink;
    while (loops-- > 0) {
        const unsigned long long first = __rdtsc();
        sink = __rdtsc() - first;
    }
    (void)sink;
}

static inline double nanoseconds(void (*work)(long), long loops) {
    struct timespec from, to;
    clock_gettime(CLOCK_MONOTONIC, &from);
    work(loops);
    clock_gettime(CLOCK_MONOTONIC, &to);
    return (double)(to.tv_sec - from.tv_sec) * 1e9 + (double)(to.tv_nsec - from.tv_nsec);
}

/* The fastest round is the one that nothing else on the machine disturbed. */
static inline void keep_least(double* least, double value) {
    if (value < *least)
        *least = value;
}

/* Callgrind is told to count only inside this function. */
static __attribute__((noipa)) void counted(void (*work)(long), long loops) {
    work(loops);
    __asm__ volatile("");
}
