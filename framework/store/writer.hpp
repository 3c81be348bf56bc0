// A rank's records. They start in private memory and move into a mapped file once MPI starts,
// keeping their addresses.
#pragma once

#include "framework/store/layout.hpp"

#include <filesystem>
#include <functional>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

namespace mpitap::store {

/// Any thread may call it.
class Writer {
public:
    struct Record {
        std::uint32_t id;
        void* payload;
    };

    /// `on_loss` is told once, with the cause, if records stop reaching the file.
    Writer(std::size_t file_limit, std::function<void(const std::string&)> on_loss);
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;
    ~Writer();

    Header& header() { return *header_; }

    /// With a null `content`, the payload is zeros.
    Record append(RecordType type, const void* content, std::size_t size);
    Text text(std::string_view text);
    void declare(const Table& table);
    /// Rows start on cache lines of their own, as different threads write them.
    Record append_row(const Table& table, const void* row, std::size_t size);

    /// Moves everything into `file`, which exists and is empty. Throws std::system_error.
    void attach(const std::filesystem::path& file);

    /// Later records stay in memory, until the next attach().
    void forget_file();

    /// The file's content at this moment.
    std::string snapshot();

    /// Around a fork. The child calls renew_lock() instead of unlock().
    void lock() { mutex_.lock(); }
    void unlock() { mutex_.unlock(); }
    void renew_lock() { std::construct_at(&mutex_); }
    /// For the child of a fork, which must not write to its parent's file.
    void detach_after_fork() noexcept;

private:
    struct Chunk {
        char* memory;
        std::size_t offset;
        std::size_t size;
    };

    Record place(RecordType type, const void* content, std::size_t size, std::size_t alignment);
    void pad_to(std::size_t offset);
    void grow(std::size_t at_least);
    void map_to_file(const Chunk& chunk);
    char* at(std::size_t offset) const;

    std::recursive_mutex mutex_;
    std::size_t file_limit_;
    std::function<void(const std::string&)> on_loss_;
    std::vector<Chunk> chunks_;
    Header* header_ = nullptr;
    std::size_t used_ = 0;
    std::filesystem::path file_;
    ino_t inode_ = 0;
    std::unordered_map<std::string_view, Text> texts_;
    std::unordered_map<const Table*, RecordType> tables_;
};

} // namespace mpitap::store
