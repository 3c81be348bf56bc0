#include "framework/store/read/stored_run.hpp"

#include "framework/store/read/parallel.hpp"

#include <mpitap/wording.hpp>

#include <fmt/format.h>

namespace mpitap::store {

StoredRun::StoredRun(const Directory& directory) {
    directory.check_format();
    if (auto sentence = directory.further_jobs(); !sentence.empty())
        add_note(std::move(sentence), Lack::nothing);
    for (auto& warning : directory.notes())
        add_note(std::move(warning), Lack::figures);
    read_ranks(directory);
    note_missing_ranks();
    add_tables(directory.sites_file());
}

StoredRun::StoredRun(const Directory& directory, const std::filesystem::path& rank_file) {
    ranks_.emplace_back(directory, rank_file);
    add_tables({});
}

void StoredRun::add_tables(const std::filesystem::path& saved_sites) {
    std::vector<const RankFile*> files;
    for (const Rank& rank : ranks_) {
        files.push_back(&rank.file());
        origin_ns_ = std::min(origin_ns_, rank.header().first.realtime_ns);
    }
    sites_ = std::make_unique<SiteNames>(saved_sites, files);
    for (const auto& note : sites_->notes())
        add_note(note, Lack::nothing);
    add_run_tables();
    add_stored_tables();
    name_realms();
    add_trace();
}

void StoredRun::add_trace() {
    trace_ =
        std::make_unique<StoredTrace>(ranks_, [this](const Rank& rank) { return decoder(rank); });
    if (trace_->streams().empty())
        return trace_.reset();
    auto sheets = StoredTrace::sheets();
    add_table(std::move(sheets[0]), [this](Sheet& sheet) { trace_->fill_totals(sheet); });
    add_table(std::move(sheets[1]), [this](Sheet& sheet) { trace_->fill_clocks(sheet); });

    std::set<std::int64_t> losing;
    std::size_t lost = 0;
    for (const trace::Stream& stream : trace_->streams())
        if (stream.lost > 0) {
            losing.insert(stream.rank);
            lost += static_cast<std::size_t>(stream.lost);
        }
    if (lost > 0)
        add_note(fmt::format("the event log lacks {} of {}, and so their messages and waits",
                             wording::count(lost, "event"), wording::ranks(losing)),
                 Lack::events);
}

void StoredRun::use_clock_file(const std::filesystem::path& path) {
    const auto clocks = read_clock_file(path);
    if (!trace_)
        throw std::runtime_error("--clocks is for a run with an event log, and this one has none");
    if (const auto missing = trace_->start_from(clocks); !missing.empty())
        add_note(fmt::format("{} has no clock for {}", path.string(), fmt::join(missing, ", ")),
                 Lack::nothing);
}

void StoredRun::read_ranks(const Directory& directory) {
    const auto files = directory.rank_files();
    std::vector<std::optional<Rank>> read(files.size());
    std::vector<std::string> damage(files.size());
    const auto batch = std::make_shared<Batch>(files.size());
    in_parallel("reading ranks", files.size(), [&](std::size_t i) {
        try {
            damage[i] = read[i].emplace(directory, files[i], batch).file().damage();
        } catch (const std::runtime_error& error) {
            damage[i] = error.what();
        }
    });
    for (std::size_t i = 0; i < files.size(); ++i) {
        if (read[i])
            ranks_.push_back(std::move(*read[i]));
        if (!damage[i].empty())
            add_note(damage[i], read[i] ? Lack::rows : Lack::ranks);
    }
    std::ranges::stable_sort(
        ranks_, [](const Rank& a, const Rank& b) { return a.header().rank < b.header().rank; });
}

void StoredRun::note_missing_ranks() {
    std::int32_t size = 0;
    std::set<std::int64_t> present, incomplete;
    for (const Rank& rank : ranks_) {
        if (rank.header().size <= most_ranks)
            size = std::max(size, rank.header().size);
        present.insert(rank.header().rank);
        if (rank.header().incomplete != 0)
            incomplete.insert(rank.header().rank);
    }
    if (const auto missing = coverage::missing_ranks(present, size); !missing.empty())
        add_note(fmt::format("there is no record of {} of {}", wording::ranks(missing),
                             wording::count(static_cast<std::size_t>(size), "rank")),
                 Lack::ranks);
    if (!incomplete.empty())
        add_note(fmt::format("the figures of {} are incomplete: new rows could not be stored",
                             wording::ranks(incomplete)),
                 Lack::rows);
}

} // namespace mpitap::store
