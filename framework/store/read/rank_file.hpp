// One rank's file in memory, checked and indexed.
#pragma once

#include "framework/store/layout.hpp"
#include "framework/store/read/batch.hpp"

#include <mpitap/log.hpp>

#include <cstring>
#include <filesystem>
#include <map>
#include <optional>

namespace mpitap::store {

/// Well above any real job; a damaged header must not make us list billions of ranks.
inline constexpr std::int32_t most_ranks = 1 << 24;

template <class T>
T load(const char* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

class RankFile {
public:
    struct Rows {
        const Schema& schema;
        std::vector<const char*> rows{};
    };

    struct NoteKind {
        NoteShape shape;
        const Schema& schema;
    };

    /// Throws std::exception, naming the file, if none of it can be read.
    explicit RankFile(const std::filesystem::path& path,
                      std::shared_ptr<Batch> batch = std::make_shared<Batch>());
    RankFile(const RankFile&) = delete;
    RankFile& operator=(const RankFile&) = delete;

    const Header& header() const { return header_; }
    const std::map<std::uint32_t, Rows>& tables() const { return tables_; }
    const std::vector<SiteId>& sites() const { return sites_; }
    /// Why the file was read only in part; empty if it is whole.
    const std::string& damage() const { return damage_; }

    /// Nothing if there is no such record.
    std::optional<std::string_view> payload(std::uint32_t id, RecordType type) const;
    std::optional<std::string_view> text(Text id) const;

    template <class Record, class Id>
    std::optional<Record> record(Id id, RecordType type) const {
        const auto bytes = payload(static_cast<std::uint32_t>(id), type);
        if (!bytes || bytes->size() < sizeof(Record))
            return std::nullopt;
        return load<Record>(bytes->data());
    }

    /// Null if there is none.
    const NoteKind* note_kind(std::uint32_t id) const;

    /// For a table whose rows' layout is part of the run format.
    template <class Row>
    std::vector<const Row*> rows_of(std::string_view name) const {
        std::vector<const Row*> found;
        for (const auto& [id, table] : tables_)
            if (table.schema.name == name)
                for (const char* row : table.rows)
                    if (load<RecordHead>(row - sizeof(RecordHead)).payload >= sizeof(Row))
                        found.push_back(reinterpret_cast<const Row*>(row));
        return found;
    }

    /// The last heartbeat.
    const Anchor& latest() const { return header_.latest[header_.latest_index % 2]; }
    double seconds(double ticks) const { return ticks * seconds_per_tick_; }

    /// In ticks: the last moment at which the rank is known to have been alive.
    std::int64_t last_seen() const { return last_seen_; }
    /// The ticks spent so far in a call at `site` that has not returned.
    double unfinished(SiteId site) const;
    /// When such a call was entered.
    std::optional<std::int64_t> entered(SiteId site) const;

private:
    void index_records();
    void find_unfinished_calls();

    std::shared_ptr<Batch> batch_;
    Batch::Bytes bytes_;
    Header header_{};
    double seconds_per_tick_ = 0;
    std::map<std::uint32_t, Rows> tables_;
    std::map<std::uint32_t, NoteKind> note_kinds_;
    std::vector<SiteId> sites_;
    std::string damage_;
    std::int64_t last_seen_ = 0;
    std::multimap<SiteId, std::int64_t> entered_;
};

} // namespace mpitap::store
