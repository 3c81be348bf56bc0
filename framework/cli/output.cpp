#include "framework/cli/output.hpp"

#include <cstring>
#include <iostream>
#include <unistd.h>

namespace mpitap::cli {

namespace fs = std::filesystem;

Output::Output(fs::path path, const store::Directory& run) : path_(std::move(path)) {
    if (!path_.empty() && run.owns(path_))
        throw std::invalid_argument(path_.string() + " is part of the run; write somewhere else");
}

void Output::fail() const {
    throw std::runtime_error("cannot write " + path_.string() + ": " + std::strerror(errno));
}

std::ostream& Output::stream() {
    if (path_.empty())
        return std::cout;
    std::error_code ignored;
    const bool exists = fs::exists(path_, ignored);
    if (exists && access(path_.c_str(), W_OK) != 0)
        fail();
    const fs::path target = fs::weakly_canonical(fs::absolute(path_), ignored);
    // A device or a pipe is written as it is.
    if (!exists || (fs::is_regular_file(path_) && !path_.native().starts_with("/dev/std") &&
                    access(target.parent_path().c_str(), W_OK) == 0))
        draft_.emplace(target);
    file_.open(draft_ ? draft_->path() : path_, std::ios::binary);
    if (!file_)
        fail();
    if (exists && draft_)
        fs::permissions(draft_->path(), fs::status(path_).permissions(), ignored);
    return file_;
}

std::ostream& Output::binary_stream() {
    if (path_.empty() && isatty(STDOUT_FILENO) != 0)
        throw std::invalid_argument("this format is not for a terminal; name a file with -o");
    return stream();
}

fs::path Output::directory() {
    if (path_.empty())
        throw std::invalid_argument("this format is a directory; name a new one with -o");
    if (fs::exists(path_) && !(fs::is_directory(path_) && fs::is_empty(path_)))
        throw std::runtime_error(path_.string() +
                                 " already exists; this format needs a new or empty directory");
    if (std::error_code error; !fs::create_directories(path_, error) && error)
        throw std::system_error(error, "cannot write " + path_.string());
    return path_;
}

void Output::finish() {
    if (!file_.is_open())
        return;
    file_.close();
    if (!file_)
        fail();
    if (draft_)
        draft_->commit();
}

} // namespace mpitap::cli
