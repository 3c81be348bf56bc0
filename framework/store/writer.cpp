#include "framework/store/writer.hpp"

#include "framework/store/files.hpp"
#include "framework/store/schema.hpp"

#include <atomic>
#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace mpitap::store {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t smallest_chunk = 32 << 10;
constexpr std::size_t largest_step = 4 << 20;

void* map(std::size_t size, int flags, int descriptor = -1, std::size_t offset = 0) {
    return mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, descriptor,
                static_cast<off_t>(offset));
}

/// Unlike mapping over `destination`, this leaves it intact on failure.
bool move_mapping(void* source, std::size_t size, void* destination) {
    // Not through libc: UCX replaces its mremap with one that drops the last argument.
    return source != MAP_FAILED && syscall(SYS_mremap, source, size, size,
                                           MREMAP_MAYMOVE | MREMAP_FIXED, destination) != -1;
}

} // namespace

Writer::Writer(std::size_t file_limit, std::function<void(const std::string&)> on_loss)
    : file_limit_(file_limit), on_loss_(std::move(on_loss)) {
    grow(sizeof(Header));
    header_ = new (at(0)) Header{};
    header_->magic = magic;
    header_->version = format_version;
    header_->started = header_->stopping = header_->paused_since = unknown;
    header_->used = used_ = round_up(sizeof(Header), granule);
}

Writer::~Writer() {
    for (const Chunk& chunk : chunks_)
        munmap(chunk.memory, chunk.size);
}

Writer::Record Writer::append(RecordType type, const void* content, std::size_t size) {
    const std::scoped_lock lock(mutex_);
    return place(type, content, size, granule);
}

Text Writer::text(std::string_view text) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = texts_.find(text); known != texts_.end())
        return known->second;
    const Record record = place(RecordType::text, text.data(), text.size(), granule);
    return texts_[{static_cast<const char*>(record.payload), text.size()}] = Text{record.id};
}

void Writer::declare(const Table& table) {
    const std::scoped_lock lock(mutex_);
    if (tables_.contains(&table))
        return;
    const std::string schema = encode(table);
    tables_[&table] =
        RecordType{place(RecordType::table, schema.data(), schema.size(), granule).id};
}

Writer::Record Writer::append_row(const Table& table, const void* row, std::size_t size) {
    const std::scoped_lock lock(mutex_);
    declare(table);
    return place(tables_.at(&table), row, size, cache_line);
}

Writer::Record Writer::place(RecordType type, const void* content, std::size_t size,
                             std::size_t alignment) {
    const std::size_t extent = round_up(sizeof(RecordHead) + size, granule);
    const std::size_t end = chunks_.back().offset + chunks_.back().size;
    if (round_up(used_, alignment) + extent > end) {
        pad_to(end);
        grow(extent);
    }
    pad_to(round_up(used_, alignment));

    auto* head = new (at(used_)) RecordHead{static_cast<std::uint32_t>(size), type};
    if (content != nullptr)
        std::memcpy(head + 1, content, size);
    const Record record{static_cast<std::uint32_t>(used_ / granule), head + 1};
    used_ += extent;
    // Last, so that a reader never meets half a record.
    if (header_->incomplete == 0)
        std::atomic_ref(header_->used).store(used_, std::memory_order_release);
    return record;
}

void Writer::pad_to(std::size_t offset) {
    if (offset != used_)
        new (at(used_)) RecordHead{static_cast<std::uint32_t>(offset - used_ - sizeof(RecordHead)),
                                   RecordType::padding};
    used_ = offset;
}

void Writer::grow(std::size_t at_least) {
    const std::size_t size =
        round_up(std::max(at_least, std::min(used_ / 2, largest_step)), smallest_chunk);
    void* memory = map(size, MAP_PRIVATE | MAP_ANONYMOUS);
    if (memory == MAP_FAILED)
        throw std::bad_alloc();
    chunks_.push_back({static_cast<char*>(memory), used_, size});
    if (file_.empty() || header_->incomplete != 0)
        return;
    try {
        map_to_file(chunks_.back());
    } catch (const std::exception& error) {
        // Later records stay in private memory; those in the file go on counting.
        header_->incomplete = 1;
        // Without the file's name, which differs by rank: this is said once for the job.
        const auto* failure = dynamic_cast<const std::system_error*>(&error);
        on_loss_(failure != nullptr
                     ? file_.parent_path().string() + ": " + failure->code().message()
                     : error.what());
    }
}

void Writer::map_to_file(const Chunk& chunk) {
    if (chunk.offset + chunk.size > file_limit_)
        throw std::runtime_error("module_base_file_limit was reached");
    const File file(file_, O_RDWR);
    if (file.inode() != inode_)
        file.fail(ESTALE);
    // Writing reserves the space, so that touching the mapping cannot raise SIGBUS.
    try {
        file.write_at(chunk.offset, std::string_view(chunk.memory, chunk.size));
    } catch (const std::system_error&) {
        // A header that nothing keeps up would read as that of a rank which died.
        [[maybe_unused]] const int ignored =
            ftruncate(file.descriptor(), static_cast<off_t>(chunk.offset));
        throw;
    }
    if (!move_mapping(map(chunk.size, MAP_SHARED, file.descriptor(), chunk.offset), chunk.size,
                      chunk.memory))
        file.fail(errno);
}

void Writer::attach(const std::filesystem::path& file) {
    const std::scoped_lock lock(mutex_);
    inode_ = File(file, O_RDWR).inode();
    file_ = file;
    try {
        for (const Chunk& chunk : chunks_)
            map_to_file(chunk);
    } catch (...) {
        header_->incomplete = 1;
        throw;
    }
}

void Writer::forget_file() {
    const std::scoped_lock lock(mutex_);
    file_ = std::filesystem::path(); // clear() keeps memory that valgrind takes for a leak.
}

std::string Writer::snapshot() {
    const std::scoped_lock lock(mutex_);
    std::string bytes;
    for (const Chunk& chunk : chunks_)
        if (chunk.offset < header_->used)
            bytes.append(chunk.memory, std::min(chunk.size, header_->used - chunk.offset));
    return bytes;
}

void Writer::detach_after_fork() noexcept {
    for (const Chunk& chunk : chunks_) {
        void* copy = map(chunk.size, MAP_PRIVATE | MAP_ANONYMOUS);
        if (copy != MAP_FAILED)
            move_mapping(std::memcpy(copy, chunk.memory, chunk.size), chunk.size, chunk.memory);
    }
    file_.clear();
}

char* Writer::at(std::size_t offset) const {
    return chunks_.back().memory + (offset - chunks_.back().offset);
}

} // namespace mpitap::store
