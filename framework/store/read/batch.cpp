#include "framework/store/read/batch.hpp"

#include "framework/store/files.hpp"
#include "framework/store/layout.hpp"

#include <atomic>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace mpitap::store {
namespace {

/// Copies of fewer cost little, and are safe from a file that is cut short meanwhile.
constexpr std::size_t fewest_mapped = 500;
/// Linux allows a process 65,530 mappings, and malloc needs some.
constexpr int most_mapped = 40'000;
/// MADV_POPULATE_READ, since Linux 5.14. It reports what would otherwise be a SIGBUS later.
constexpr int populate_or_fail = 22;

std::atomic<int> mapped = 0;

/// Shares the kernel's cache, where a copy would take as much again. Null if that cannot be done.
std::shared_ptr<void> map(const File& file, std::size_t size) {
    void* address = mapped < most_mapped
                        ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.descriptor(), 0)
                        : MAP_FAILED;
    if (address == MAP_FAILED)
        return nullptr;
    ++mapped;
    std::shared_ptr<void> mapping(address, [size](void* start) {
        munmap(start, size);
        --mapped;
    });
    return madvise(address, size, populate_or_fail) == 0 ? mapping : nullptr;
}

} // namespace

Batch::Bytes Batch::read(const std::filesystem::path& path) const {
    const File file(path, O_RDONLY | O_NONBLOCK);
    Header header{};
    const std::span head(reinterpret_cast<char*>(&header), sizeof header);
    const auto copy = std::make_shared<std::string>(head.data(), file.read_at(0, head));
    if (copy->size() < head.size())
        return {*copy, copy};

    const auto length = static_cast<std::uint64_t>(lseek(file.descriptor(), 0, SEEK_END));
    const std::size_t size = std::max(head.size(), std::min(header.used, length));
    // A rank that has not finished would change under the reader.
    if (files_ >= fewest_mapped && header.phase == Phase::finished)
        if (auto mapping = map(file, size))
            return {{static_cast<const char*>(mapping.get()), size}, mapping};
    copy->resize(size);
    copy->resize(head.size() + file.read_at(head.size(), std::span(*copy).subspan(head.size())));
    return {*copy, copy};
}

const Schema& Batch::schema(std::string_view bytes) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = schemas_.find(bytes); known != schemas_.end())
        return known->second;
    const std::string_view kept = declarations_.emplace_back(bytes);
    return schemas_.try_emplace(kept, kept).first->second;
}

} // namespace mpitap::store
