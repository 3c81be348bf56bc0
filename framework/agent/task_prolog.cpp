// Slurm runs this before each task, and sets the variables that it prints.
#include "framework/agent/handover.hpp"

#include <cstdio>
#include <cstring>
#include <unistd.h>

int main() {
    using namespace mpitap::agent;
    const char* handover = std::getenv(slurm_handover);
    const Variables variables = decode(handover != nullptr ? handover : "");
    adopt(variables);
    for (const auto& variable : variables)
        if (const char* value = std::getenv(variable.first.c_str());
            value != nullptr && std::strchr(value, '\n') == nullptr)
            dprintf(STDOUT_FILENO, "export %s=%s\n", variable.first.c_str(), value);

    const char* own = std::getenv(slurm_own_prolog);
    if (own == nullptr)
        return 0;
    execl(own, own, nullptr);
    std::perror(own);
    return 1;
}
