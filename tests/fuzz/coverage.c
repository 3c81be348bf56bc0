/* Counts the edges that GCC's -fsanitize-coverage=trace-pc reports, where libFuzzer looks for them.
   Linked with --wrap, since libFuzzer's own function of this name refuses to work. */
#include <stdint.h>

enum { BITS = 17 };

__attribute__((section("__libfuzzer_extra_counters"), used)) static uint8_t counters[1 << BITS];

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's name. */
__attribute__((visibility("hidden"))) void __wrap___sanitizer_cov_trace_pc(void) {
    const uint64_t block = (uintptr_t)__builtin_return_address(0) - (uintptr_t)counters;
    uint8_t* counter = &counters[block * 0x9e3779b97f4a7c15 >> (64 - BITS)];
    *counter += *counter != UINT8_MAX;
}
