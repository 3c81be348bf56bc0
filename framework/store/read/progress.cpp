#include "framework/store/read/progress.hpp"

#include <mpitap/wording.hpp>

#include <fmt/core.h>

#include <sys/stat.h>
#include <unistd.h>

namespace mpitap::store {
namespace {

bool allowed = false;

void put(const std::string& text) {
    (void)std::fputs(text.c_str(), stderr);
}

} // namespace

void Progress::allow() {
    struct stat output{};
    const char* terminal = std::getenv("TERM");
    allowed = tcgetpgrp(STDERR_FILENO) == getpgrp() && fstat(STDOUT_FILENO, &output) == 0 &&
              !S_ISFIFO(output.st_mode) && terminal != nullptr &&
              std::string_view(terminal) != "dumb";
}

void Progress::show(double done) {
    if (!allowed || Clock::now() < due_)
        return;
    due_ = Clock::now() + std::chrono::milliseconds(100);
    shown_ = true;
    // The cursor is left at the line's start, so that any output writes over it.
    put(fmt::format("\x1b[Kmpitap: {}: {:.0f}%\r", wording::printable(task_),
                    100 * std::clamp(done, 0.0, 1.0)));
}

Progress::~Progress() {
    if (shown_)
        put("\x1b[K");
}

} // namespace mpitap::store
