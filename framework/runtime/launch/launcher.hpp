// What the launcher tells a process about its job, before MPI starts and with no communication.
#pragma once

#include <string>

namespace mpitap::runtime {

/// Names the `mpitap run` that started the launcher.
inline constexpr const char* launch_variable = "MPITAP_LAUNCH";

struct Launched {
    std::string job; ///< The same on every rank, and for no other job.
    int rank = 0;
    int size = 0; ///< Zero if unknown.
    bool by_launcher = false;
    std::string launch; ///< Empty unless the job runs under `mpitap run -- LAUNCHER`.

    static Launched detect();
};

} // namespace mpitap::runtime
