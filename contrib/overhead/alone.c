/* Sites and nothing else, so that what they execute can be told from how they change the code
 * around them. */
#include <probes.h>

void sites_alone(long amount) {
#pragma GCC unroll 64
    for (int site = 0; site < 64; site++) {
        MPITAP_COUNT(rma, puts, amount);
        __asm__ volatile("" : : : "memory"); /* Or one test of a flag would do for all. */
    }
}
