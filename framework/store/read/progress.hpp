// One line on the terminal that says how far some long work has come.
#pragma once

#include <chrono>
#include <string>

namespace mpitap::store {

/// Silent until the work has taken a while, and gone when it ends. For one thread.
class Progress {
public:
    /// For the command. Even then, nothing is shown unless standard error is a terminal that this
    /// process has in the foreground, and the output is not piped to a pager that may be using it.
    static void allow();

    explicit Progress(std::string_view task) : task_(task) {}
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    /// From 0 to 1.
    void show(double done);

private:
    using Clock = std::chrono::steady_clock;

    std::string task_;
    Clock::time_point due_ = Clock::now() + std::chrono::milliseconds(300);
    bool shown_ = false;
};

} // namespace mpitap::store
