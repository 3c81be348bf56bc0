#include "framework/store/read/rank_file.hpp"

#include "framework/store/files.hpp"

#include <fmt/core.h>

#include <fcntl.h>
#include <unistd.h>

namespace mpitap::store {

/// Without the room that was reserved and not used.
static std::string read_used(const std::filesystem::path& path) {
    const File file(path, O_RDONLY | O_NONBLOCK);
    std::string bytes(sizeof(Header), '\0');
    if (const std::size_t size = file.read_at(0, bytes); size < bytes.size())
        return bytes.substr(0, size);
    const auto size = static_cast<std::uint64_t>(lseek(file.descriptor(), 0, SEEK_END));
    bytes.resize(std::max(bytes.size(), std::min(load<Header>(bytes.data()).used, size)));
    bytes.resize(sizeof(Header) +
                 file.read_at(sizeof(Header), std::span(bytes).subspan(sizeof(Header))));
    return bytes;
}

RankFile::RankFile(const std::filesystem::path& path) : bytes_(read_used(path)) {
    const auto refuse = [&](const std::string& why) {
        throw std::runtime_error(fmt::format("{} cannot be read: {}", path.string(), why));
    };
    if (bytes_.size() < sizeof header_)
        refuse(bytes_.empty() ? "it is empty" : "it is cut short");
    header_ = load<Header>(bytes_.data());
    if (header_.magic != magic)
        refuse("it is not an mpitap file");
    if (header_.version == 0 || header_.version > format_version)
        refuse(fmt::format("it has format {}, and this mpitap reads up to {}", header_.version,
                           format_version));

    const auto between = [](std::int64_t from, std::int64_t to) {
        return static_cast<double>(static_cast<long double>(to) - static_cast<long double>(from));
    };
    const double ticks = between(header_.first.ticks, latest().ticks);
    const double nanoseconds = between(header_.first.monotonic_ns, latest().monotonic_ns);
    if (header_.rank < 0 || ticks <= 0 || nanoseconds <= 0)
        refuse("its header is damaged");
    seconds_per_tick_ = nanoseconds / ticks / 1e9;

    try {
        index_records();
    } catch (const std::runtime_error& error) {
        damage_ = fmt::format("{} was read only in part: {}", path.string(), error.what());
    }
}

void RankFile::index_records() {
    for (std::size_t offset = round_up(sizeof header_, granule); offset < header_.used;) {
        if (offset + sizeof(RecordHead) > bytes_.size())
            throw std::runtime_error("it is cut short");
        const auto id = static_cast<std::uint32_t>(offset / granule);
        const auto head = load<RecordHead>(&bytes_[offset]);
        const auto content = payload(id, head.type);
        if (!content)
            throw std::runtime_error("it is cut short or damaged");

        if (head.type == RecordType::table) {
            tables_.emplace(id, Rows{Schema(*content)});
        } else if (head.type == RecordType::note_type && !content->empty()) {
            note_kinds_.emplace(id,
                                NoteKind{NoteShape{content->front()}, Schema(content->substr(1))});
        } else if (head.type == RecordType::site) {
            sites_.push_back(SiteId{id});
        } else if (head.type > RecordType::note_type) {
            const auto table = tables_.find(static_cast<std::uint32_t>(head.type));
            if (table == tables_.end() || content->size() < table->second.schema.row_size)
                throw std::runtime_error("a row is damaged");
            table->second.rows.push_back(content->data());
        }
        offset += round_up(sizeof head + head.payload, granule);
    }
}

std::optional<std::string_view> RankFile::payload(std::uint32_t id, RecordType type) const {
    const std::size_t start = id * granule + sizeof(RecordHead);
    if (start <= sizeof header_ || start > bytes_.size())
        return std::nullopt;
    const auto head = load<RecordHead>(&bytes_[id * granule]);
    if (head.type != type || head.payload > bytes_.size() - start)
        return std::nullopt;
    return std::string_view(bytes_).substr(start, head.payload);
}

const RankFile::NoteKind* RankFile::note_kind(std::uint32_t id) const {
    const auto found = note_kinds_.find(id);
    return found != note_kinds_.end() && found->second.schema.row_size <= Log::largest_note
               ? &found->second
               : nullptr;
}

std::optional<std::string_view> RankFile::text(Text id) const {
    return payload(static_cast<std::uint32_t>(id), RecordType::text);
}

} // namespace mpitap::store
