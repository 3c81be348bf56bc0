// What the launcher tells a process about its job, before MPI starts and with no communication.
#pragma once

#include "framework/store/directory.hpp"

namespace mpitap::runtime {

/// Names the `mpitap run` that started the launcher.
inline constexpr const char* launch_variable = "MPITAP_LAUNCH";

struct Launched {
    store::Claimant job;
    int rank = 0;
    int size = 0; ///< Zero if unknown.
    bool by_launcher = false;

    static Launched detect();
};

/// From the environment; empty if it is not set.
std::string variable(const std::string& name);

} // namespace mpitap::runtime
