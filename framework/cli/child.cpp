#include "framework/cli/child.hpp"

#include "framework/cli/command.hpp"

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace mpitap::cli {

namespace fs = std::filesystem;

namespace {

/// A process in our group that reports each signal it gets. A signal that it got too was sent to
/// the whole group, so the command has it already, and launchers act on a second one.
class Witness {
public:
    /// `signals` are blocked.
    explicit Witness(const sigset_t& signals) {
        if (pipe2(pipe_.data(), O_CLOEXEC) != 0 || (pid_ = fork()) != 0)
            return;
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (int signal = 0; sigwait(&signals, &signal) == 0;)
            if (write(pipe_[1], &signal, sizeof signal) < 0)
                break;
        _exit(0);
    }
    Witness(const Witness&) = delete;
    Witness& operator=(const Witness&) = delete;
    ~Witness() {
        if (pid_ > 0 && kill(pid_, SIGKILL) == 0)
            waitpid(pid_, nullptr, 0);
        close(pipe_[0]);
        close(pipe_[1]);
    }

    bool also_got(int signal) const {
        constexpr int wait_ms = 100;
        pollfd news{pipe_[0], POLLIN, 0};
        for (int got = 0; poll(&news, 1, wait_ms) == 1 && read(pipe_[0], &got, sizeof got) > 0;)
            if (got == signal)
                return true;
        return false;
    }

private:
    std::array<int, 2> pipe_{-1, -1};
    pid_t pid_ = -1;
};

} // namespace

std::optional<fs::path> find_executable(const std::string& name) {
    const char* path = std::getenv("PATH");
    const params::Words directories =
        name.contains('/') ? params::Words{""} : params::split(path != nullptr ? path : "", ":");
    for (const auto& directory : directories) {
        fs::path file = fs::path(directory) / name;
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

    const Witness witness(handled);
    int status = 0;
    while (waitpid(child, &status, WNOHANG) != child) {
        int signal = 0;
        if (sigwait(&handled, &signal) != 0 || signal == SIGCHLD)
            continue;
        if (!witness.also_got(signal)) {
            kill(child, signal);
            continue;
        }
        // timeout(1) signals us and then the group, which is one signal to the command.
        sigset_t repeat;
        sigemptyset(&repeat);
        sigaddset(&repeat, signal);
        const timespec at_once{};
        sigtimedwait(&repeat, nullptr, &at_once);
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
