#include "framework/store/files.hpp"

#include "framework/store/process.hpp"

#include <array>
#include <cerrno>
#include <cinttypes>
#include <climits>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <vector>

namespace mpitap::store {

namespace fs = std::filesystem;

File::File(fs::path path, int flags, mode_t mode)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, mode)) {
    if (descriptor_ < 0)
        fail(errno);
}

File::~File() {
    ::close(descriptor_);
}

ino_t File::inode() const {
    struct stat status{};
    if (fstat(descriptor_, &status) != 0)
        fail(errno);
    return status.st_ino;
}

std::size_t File::write_at(std::size_t offset, std::span<const std::string_view> pieces) const {
    std::vector<iovec> parts;
    std::size_t size = 0;
    for (const std::string_view piece : pieces) {
        parts.push_back({const_cast<char*>(piece.data()), piece.size()});
        size += piece.size();
    }
    const std::size_t end = offset + size;
    if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && end > limit.rlim_cur)
        fail(EFBIG);
    for (std::span left(parts); offset < end;) {
        const ssize_t written = pwritev(
            descriptor_, left.data(), static_cast<int>(std::min<std::size_t>(left.size(), IOV_MAX)),
            static_cast<off_t>(offset));
        if (written < 0 && errno != EINTR)
            fail(errno);
        auto done = static_cast<std::size_t>(std::max<ssize_t>(written, 0));
        offset += done;
        for (; left.size() > 1 && done >= left.front().iov_len; left = left.subspan(1))
            done -= left.front().iov_len;
        left.front() = {static_cast<char*>(left.front().iov_base) + done,
                        left.front().iov_len - done};
    }
    return size;
}

std::size_t File::read_at(std::size_t offset, std::span<char> into) const {
    std::size_t done = 0;
    while (const ssize_t count = pread(descriptor_, into.data() + done, into.size() - done,
                                       static_cast<off_t>(offset + done))) {
        if (count > 0)
            done += static_cast<std::size_t>(count);
        else if (errno != EINTR)
            fail(errno);
    }
    return done;
}

void File::fail(int error) const {
    throw std::system_error(error, std::generic_category(), path_.string());
}

bool create_new(const fs::path& path, std::string_view content, mode_t mode) {
    // Most ranks find it there, and a process's first exception is slow.
    if (access(path.c_str(), F_OK) == 0)
        return false;
    try {
        File(path, O_WRONLY | O_CREAT | O_EXCL, mode).write_at(0, content);
        return true;
    } catch (const std::system_error& error) {
        if (error.code() == std::errc::file_exists)
            return false;
        throw;
    }
}

Draft::Draft(fs::path target)
    : target_(std::move(target)),
      path_(target_.parent_path() / (".draft-" + digest(unique_name()))) {}

Draft::~Draft() {
    if (!path_.empty())
        ::unlink(path_.c_str());
}

void Draft::write(std::string_view content) {
    try {
        File(path_, O_WRONLY | O_CREAT | O_EXCL).write_at(0, content);
    } catch (const std::system_error& error) {
        throw std::system_error(error.code(), target_.string());
    }
}

void Draft::commit() {
    if (std::rename(path_.c_str(), target_.c_str()) != 0)
        throw std::system_error(errno, std::generic_category(), target_.string());
    path_.clear();
}

void replace(const fs::path& path, std::string_view content) {
    Draft draft(path);
    draft.write(content);
    draft.commit();
}

std::string read_all(const fs::path& path) {
    const File file(path, O_RDONLY | O_NONBLOCK);
    std::string content;
    std::array<char, 1 << 14> buffer;
    while (const ssize_t count = ::read(file.descriptor(), buffer.data(), buffer.size())) {
        if (count > 0)
            content.append(buffer.data(), static_cast<std::size_t>(count));
        else if (errno != EINTR)
            file.fail(errno);
    }
    return content;
}

std::optional<std::string> read_if_present(const fs::path& path) {
    if (access(path.c_str(), F_OK) != 0)
        return std::nullopt;
    try {
        return read_all(path);
    } catch (const std::system_error&) {
        return std::nullopt;
    }
}

fs::path local_directory() {
    return access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp";
}

std::uint64_t hash(std::string_view text) {
    std::uint64_t value = 0xcbf29ce484222325; // FNV-1a
    for (const unsigned char letter : text)
        value = (value ^ letter) * 0x100000001b3;
    return value;
}

std::string digest(std::string_view text) {
    std::array<char, 17> digits{};
    (void)std::snprintf(digits.data(), digits.size(), "%016" PRIx64, hash(text));
    return digits.data();
}

} // namespace mpitap::store
