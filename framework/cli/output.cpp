#include "framework/cli/output.hpp"

#include "framework/store/files.hpp"
#include "framework/store/process.hpp"

#include <cstring>
#include <iostream>
#include <unistd.h>

namespace mpitap::cli {

namespace fs = std::filesystem;

Output::Output(fs::path path, const store::Directory& run) : path_(std::move(path)) {
    if (!path_.empty() && run.owns(path_))
        throw std::invalid_argument(path_.string() + " is part of the run; write somewhere else");
}

Output::~Output() {
    if (std::error_code ignored; !draft_.empty())
        fs::remove(draft_, ignored);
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
    target_ = fs::weakly_canonical(fs::absolute(path_), ignored);
    // A device or a pipe is written as it is.
    if (!exists || (fs::is_regular_file(path_) && !path_.native().starts_with("/dev/std") &&
                    access(target_.parent_path().c_str(), W_OK) == 0))
        draft_ = target_.parent_path() / (".draft-" + store::digest(store::unique_name()));
    file_.open(draft_.empty() ? path_ : draft_, std::ios::binary);
    if (!file_)
        fail();
    if (exists && !draft_.empty())
        fs::permissions(draft_, fs::status(path_).permissions(), ignored);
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
    if (!file_ || (!draft_.empty() && std::rename(draft_.c_str(), target_.c_str()) != 0))
        fail();
    draft_.clear();
}

} // namespace mpitap::cli
