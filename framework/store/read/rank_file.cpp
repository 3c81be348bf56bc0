#include "framework/store/read/rank_file.hpp"

#include <fmt/core.h>

namespace mpitap::store {

static std::optional<std::size_t> offset_of(const Schema& schema, std::string_view name,
                                            Cell cell) {
    for (const Column& column : schema.columns)
        if (column.name == name && column.cell == cell)
            return column.offset;
    return std::nullopt;
}

RankFile::RankFile(const std::filesystem::path& path, std::shared_ptr<Batch> batch)
    : batch_(std::move(batch)), bytes_(batch_->read(path)) {
    const auto refuse = [&](const std::string& why) {
        throw std::runtime_error(fmt::format("{} cannot be read: {}", path.string(), why));
    };
    if (bytes_.view.size() < sizeof header_)
        refuse(bytes_.view.empty() ? "it is empty" : "it is cut short");
    header_ = load<Header>(bytes_.view.data());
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
    find_unfinished_calls();
}

void RankFile::index_records() {
    for (std::size_t offset = round_up(sizeof header_, granule); offset < header_.used;) {
        if (offset + sizeof(RecordHead) > bytes_.view.size())
            throw std::runtime_error("it is cut short");
        const auto id = static_cast<std::uint32_t>(offset / granule);
        const auto head = load<RecordHead>(&bytes_.view[offset]);
        const auto content = payload(id, head.type);
        if (!content)
            throw std::runtime_error("it is cut short or damaged");

        if (head.type == RecordType::table) {
            tables_.emplace(id, Rows{batch_->schema(*content)});
        } else if (head.type == RecordType::note_type && !content->empty()) {
            note_kinds_.emplace(
                id, NoteKind{NoteShape{content->front()}, batch_->schema(content->substr(1))});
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
    if (start <= sizeof header_ || start > bytes_.view.size())
        return std::nullopt;
    const auto head = load<RecordHead>(&bytes_.view[id * granule]);
    if (head.type != type || head.payload > bytes_.view.size() - start)
        return std::nullopt;
    return bytes_.view.substr(start, head.payload);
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

void RankFile::find_unfinished_calls() {
    last_seen_ = latest().ticks;
    for (const auto& [id, table] : tables_) {
        const auto site = offset_of(table.schema, "site", Cell::site);
        const auto waiting = offset_of(table.schema, "waiting", Cell::word);
        const auto entered = offset_of(table.schema, "entered_at", Cell::instant);
        if ((table.schema.name != "run.threads" && table.schema.name != "run.outer_calls") ||
            !site || !waiting || !entered)
            continue;
        for (const char* row : table.rows) {
            const auto ticks = load<std::int64_t>(row + *entered);
            last_seen_ = std::max(last_seen_, ticks);
            if (row[*waiting] != 0 && ticks != unknown)
                entered_.emplace(load<SiteId>(row + *site), ticks);
        }
    }
}

std::optional<std::int64_t> RankFile::entered(SiteId site) const {
    const auto found = entered_.find(site);
    return found != entered_.end() ? std::optional(found->second) : std::nullopt;
}

double RankFile::unfinished(SiteId site) const {
    double ticks = 0;
    for (auto [call, end] = entered_.equal_range(site); call != end; ++call)
        ticks += static_cast<double>(last_seen_) - static_cast<double>(call->second);
    return ticks;
}

} // namespace mpitap::store
