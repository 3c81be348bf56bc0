// File operations that are safe inside someone else's process: no descriptor stays open, and no
// write can raise SIGXFSZ. Failures throw std::system_error naming the file.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <sys/types.h>

namespace mpitap::store {

class File {
public:
    File(std::filesystem::path path, int flags, mode_t mode = 0666);
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File();

    int descriptor() const { return descriptor_; }
    ino_t inode() const;
    void write_at(std::size_t offset, std::string_view bytes) const {
        write_at(offset, std::span(&bytes, 1));
    }
    /// Returns their size.
    std::size_t write_at(std::size_t offset, std::span<const std::string_view> pieces) const;
    /// Returns how much was read, which is less only at the file's end.
    std::size_t read_at(std::size_t offset, std::span<char> into) const;
    [[noreturn]] void fail(int error) const;

private:
    std::filesystem::path path_;
    int descriptor_;
};

/// A name beside `target` to write under, so that its readers see the old content or the new,
/// never a mixture. What is not committed is removed.
class Draft {
public:
    explicit Draft(std::filesystem::path target);
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft();

    const std::filesystem::path& path() const { return path_; }
    void write(std::string_view content);
    void commit();

private:
    std::filesystem::path target_, path_;
};

/// False if the file exists. Of several processes that try at once, one succeeds.
bool create_new(const std::filesystem::path& path, std::string_view content, mode_t mode = 0666);

/// By way of a Draft.
void replace(const std::filesystem::path& path, std::string_view content);

std::string read_all(const std::filesystem::path& path);
std::optional<std::string> read_if_present(const std::filesystem::path& path);

/// Where node-local files go.
std::filesystem::path local_directory();

/// Sixteen hexadecimal digits that are the same on every host.
std::string digest(std::string_view text);
std::uint64_t hash(std::string_view text);

} // namespace mpitap::store
