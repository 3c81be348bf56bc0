#include "framework/runtime/launch/output.hpp"

#include "framework/runtime/launch/program_name.hpp"
#include "framework/store/files.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

const char* mpitap_starting_directory = "";

namespace mpitap::runtime {
namespace {

namespace fs = std::filesystem;

constexpr int most_attempts = 100'000;

/// Straight to the descriptor: the program may have redirected or buffered its own streams.
void print(const std::string& sentence) {
    // A closed pipe, or a file at its size limit, must not end the program.
    sigset_t fatal, before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    if (const timespec at_once{}; dprintf(STDERR_FILENO, "mpitap: %s\n", sentence.c_str()) < 0 &&
                                  (errno == EPIPE || errno == EFBIG))
        sigtimedwait(&fatal, nullptr, &at_once);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

constexpr std::string_view mark_prefix = "mpitap-said-";

/// No rank knows that it is the last to need a mark, so later jobs clear them away.
void remove_old_marks() {
    const auto long_ago = fs::file_time_type::clock::now() - std::chrono::minutes(10);
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(store::local_directory(), ignored))
        if (entry.path().filename().string().starts_with(mark_prefix) &&
            entry.last_write_time(ignored) < long_ago)
            fs::remove(entry, ignored);
}

} // namespace

std::string default_directory_name(const std::string& program, const std::string& suffix) {
    constexpr std::size_t longest_program = 64;
    std::string name = fs::path(program).filename().string().substr(0, longest_program);
    for (char& letter : name)
        if (static_cast<unsigned char>(letter) <= ' ')
            letter = '_';
    return "mpitap-" + name + "-" + suffix;
}

/// The directory that a job asks for: `output`, or else one that all its ranks agree on.
static store::Directory wanted_directory(const std::string& output, const std::string& program,
                                         const Launched& launched) {
    if (!output.empty())
        return store::Directory(fs::absolute(mpitap_starting_directory / fs::path(output)));
    const std::string suffix = launched.job.family.substr(launched.job.family.size() - 10);
    const fs::path own =
        fs::absolute(mpitap_starting_directory / fs::path(default_directory_name(program, suffix)));
    if (fs::exists(own))
        return store::Directory(own);

    // The ranks of one job may run different programs; the first to get here names the directory.
    const store::File parent(own.parent_path(), O_RDONLY | O_DIRECTORY);
    for (int wait = 0;
         wait < 200 && flock(parent.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         ++wait)
        usleep(500);
    for (const auto& entry : fs::directory_iterator(own.parent_path()))
        if (const std::string name = entry.path().filename();
            name.starts_with("mpitap-") && name.ends_with("-" + suffix))
            return store::Directory(entry.path());
    std::error_code reported_by_the_claim;
    fs::create_directory(own, reported_by_the_claim);
    return store::Directory(own);
}

void say_once_on_host(const Launched& launched, const std::string& sentence) {
    bool first = true;
    try {
        if (launched.by_launcher) {
            remove_old_marks();
            first = store::create_new(
                store::local_directory() /
                    (std::string(mark_prefix) + store::digest(launched.job.id + sentence)),
                "");
        }
    } catch (const std::system_error&) {
        first = launched.rank == 0;
    }
    if (first)
        print(sentence);
}

fs::path Output::open() {
    const store::Directory wanted = wanted_directory(requested_, own_program_name(), launched_);
    for (int attempt = 1; attempt <= most_attempts; ++attempt) {
        const store::Directory choice = wanted.choice(attempt, launched_.job);
        fs::path file = choice.rank_file(launched_.rank);
        // The file exists if this rank of the launcher's job runs a second MPI program.
        if (!choice.claim_for_job(launched_.job) || !store::create_new(file, ""))
            continue;
        directory_ = choice;
        if (attempt > 1 && choice.path().parent_path() != wanted.path())
            say(wanted.path().string() + " holds another run, so this one is in " +
                choice.path().string());
        return file;
    }
    throw std::system_error(EEXIST, std::generic_category(), wanted.path().string());
}

void Output::say(const std::string& sentence) const noexcept {
    try {
        if (!directory_)
            say_once_on_host(launched_, sentence);
        else if (directory_->add_note(sentence))
            print(sentence);
    } catch (const std::system_error&) {
        say_once_on_host(launched_, sentence);
    }
}

} // namespace mpitap::runtime
