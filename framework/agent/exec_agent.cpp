// Open MPI starts each rank as
//     ld.so --preload exec_agent.so /usr/bin/env HANDOVER PROGRAM ARGUMENT...
// and this library becomes the program before env begins. It is no program of its own so that a
// host without mpitap still runs its ranks: there, the loader warns and env starts them.
#include "framework/agent/handover.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <sys/stat.h>
#include <unistd.h>

namespace mpitap::agent {
namespace {

/// Where Open MPI would have looked: in its --path, on PATH, and in the working directory.
std::string locate(const std::string& program) {
    if (program.contains('/'))
        return program;
    for (const char* variable : {"OMPI_exec_path", "PATH"}) {
        const char* value = std::getenv(variable);
        for (std::string_view left = value != nullptr ? value : ""; !left.empty();) {
            const std::string directory(left.substr(0, left.find(':')));
            left.remove_prefix(std::min(left.size(), directory.size() + 1));
            std::string file = directory + "/" += program;
            if (struct stat status{}; !directory.empty() && stat(file.c_str(), &status) == 0 &&
                                      S_ISREG(status.st_mode) && (status.st_mode & S_IXUSR) != 0)
                return file;
        }
    }
    return program;
}

/// What --index-argv-by-rank meant for the program's name, and added to the loader's.
std::string rank_suffix() {
    std::string loader;
    std::getline(std::ifstream("/proc/self/cmdline"), loader, '\0');
    return loader.substr(std::min(loader.size(), exec_agent_loader.size()));
}

[[gnu::constructor]] void become_the_rank(int count, char** arguments) {
    if (count < 3)
        return;
    adopt(decode(arguments[1]));
    char** command = arguments + 2;
    const std::string file = locate(command[0]);
    std::string name = command[0] + rank_suffix();
    command[0] = name.data();
    execv(file.c_str(), command);
    const int error = errno;
    dprintf(STDERR_FILENO, "mpitap: cannot run %s: %s\n", file.c_str(), std::strerror(error));
    _exit(error == ENOENT ? 127 : 126);
}

} // namespace
} // namespace mpitap::agent
