// Unoptimised and hardened builds check libstdc++'s preconditions, and this library does not link
// it.
#include <cstdio>
#include <cstdlib>

namespace std {

// NOLINTNEXTLINE(bugprone-reserved-identifier,bugprone-std-namespace-modification)
void __glibcxx_assert_fail(const char* file, int line, const char*,
                           const char* condition) noexcept {
    (void)fprintf(stderr, "mpitap: %s:%d: %s is false\n", file, line, condition);
    abort();
}

} // namespace std
