#include "framework/cli/child.hpp"

#include "framework/cli/command.hpp"

#include <csignal>
#include <cstring>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace mpitap::cli {

namespace fs = std::filesystem;

std::optional<fs::path> find_executable(const std::string& name) {
    const char* path = std::getenv("PATH");
    const params::Words directories = name.find('/') != std::string::npos
                                          ? params::Words{""}
                                          : params::split(path != nullptr ? path : "", ":");
    for (const auto& directory : directories) {
        const fs::path file = fs::path(directory) / name;
        if (std::error_code error;
            fs::is_regular_file(file, error) && access(file.c_str(), X_OK) == 0)
            return file;
    }
    return std::nullopt;
}

void become(const std::vector<std::string>& command) {
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (const auto& word : command)
        arguments.push_back(const_cast<char*>(word.c_str()));
    arguments.push_back(nullptr);
    execvp(arguments[0], arguments.data());
    const int error = errno;
    say("cannot run " + params::quote(command[0]) + ": " + std::strerror(error));
    _exit(error == ENOENT ? 127 : 126);
}

int run_child(const std::vector<std::string>& command) {
    sigset_t handled, before;
    sigemptyset(&handled);
    for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM})
        sigaddset(&handled, signal);
    sigprocmask(SIG_BLOCK, &handled, &before);
    // If SIGCHLD were ignored, the child's status would be thrown away.
    const auto on_child = std::signal(SIGCHLD, SIG_DFL);

    const pid_t child = fork();
    if (child < 0)
        throw std::system_error(errno, std::generic_category(), "cannot start the command");
    if (child == 0) {
        (void)std::signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &before, nullptr);
        become(command);
    }

    int status = 0;
    while (waitpid(child, &status, WNOHANG) != child) {
        siginfo_t received{};
        // What the terminal sends has reached the child too, and launchers act on a second one.
        if (sigwaitinfo(&handled, &received) > 0 && received.si_signo != SIGCHLD &&
            received.si_code != SI_KERNEL)
            kill(child, received.si_signo);
    }
    sigprocmask(SIG_SETMASK, &before, nullptr);
    return status;
}

int mirror(int wait_status) {
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    const rlimit no_core{}; // Ours would replace the command's.
    setrlimit(RLIMIT_CORE, &no_core);
    (void)std::signal(WTERMSIG(wait_status), SIG_DFL);
    (void)raise(WTERMSIG(wait_status));
    return 128 + WTERMSIG(wait_status);
}

} // namespace mpitap::cli
