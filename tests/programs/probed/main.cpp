// Every kind of probe, with no MPI. Prints how many arguments were evaluated.
#include "probes.h"

#include <cstdio>
#include <string>

int evaluations = 0;

namespace {
const struct Early {
    Early() { push(1); }
} early;
} // namespace

int main() {
    push(10);
    const std::string name = "inbox";
    drain<4>();
    from_other_file();
    from_c();
    MPITAP_EVENT(queue, overflow, ++evaluations, name.c_str(), 0.5);
    std::printf("%d\n", evaluations);
}
