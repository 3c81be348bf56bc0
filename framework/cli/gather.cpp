// mpitap gather
#include "framework/cli/command.hpp"
#include "framework/runtime/launch/launcher.hpp"
#include "framework/store/files.hpp"
#include "framework/store/process.hpp"
#include "framework/store/read/stored_run.hpp"

#include <mpitap/wording.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <fcntl.h>
#include <sys/file.h>

namespace mpitap::cli {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using store::Directory;

/// Keeps other gatherers from changing a directory between a look and a change. A file system
/// without locks still takes parts that have no rank in common.
class Turn {
public:
    explicit Turn(const Directory& directory) : owner_(directory.owner_file(), O_RDWR) {
        flock(owner_.descriptor(), LOCK_EX);
    }

private:
    store::File owner_;
};

/// Whether the first file has what the second lacks.
using Newer = std::function<bool(const fs::path&, const fs::path&)>;

/// Readers never see half a file, and a failure leaves the old one.
void copy_if(const Newer& newer, const fs::path& file, const Directory& into) {
    const fs::path target = into.path() / file.filename();
    const auto wanted = [&](const fs::path& from) {
        return !fs::exists(target) || newer(from, target);
    };
    if (!wanted(file))
        return;
    store::Draft draft(target);
    if (std::error_code error; !fs::copy_file(file, draft.path(), error))
        throw std::system_error(error, "cannot copy " + file.string() + " to " + target.string());
    if (const Turn turn(into); wanted(draft.path()))
        draft.commit();
}

/// Logs only grow, and notes and marks never change.
bool longer(const fs::path& file, const fs::path& other) {
    return fs::file_size(file) > fs::file_size(other);
}

/// Nothing if the file cannot be read.
std::optional<store::Header> header_of(const fs::path& file) {
    try {
        return store::RankFile(file).header();
    } catch (const std::runtime_error&) {
        return std::nullopt;
    }
}

/// How far a copy of a rank's file has come; nothing if it cannot be read. Its date says only when
/// it was made.
auto progress_of(const fs::path& copy) {
    const auto measure = [](const store::RankFile& file) {
        const store::Header& header = file.header();
        return std::optional(std::tuple(file.latest().monotonic_ns, header.local_file == Text{},
                                        header.used, header.phase, file.last_seen(),
                                        file.damage().empty()));
    };
    try {
        return measure(store::RankFile(copy));
    } catch (const std::runtime_error&) {
        return std::invoke_result_t<decltype(measure), const store::RankFile&>();
    }
}

bool later(const fs::path& file, const fs::path& other) {
    return progress_of(file) > progress_of(other);
}

/// Launchers' names for jobs may come round again, and processes do not.
void refuse_other_processes(const Directory& job, const Directory& other) {
    for (const fs::path& file : job.rank_files()) {
        const fs::path rival = other.path() / file.filename();
        const auto theirs = fs::exists(rival) ? header_of(rival) : std::nullopt;
        if (const auto ours = theirs ? header_of(file) : std::nullopt;
            ours && ours->first.realtime_ns != theirs->first.realtime_ns)
            throw std::runtime_error(file.string() + " and " + rival.string() +
                                     " were written by different processes");
    }
}

void unite(json& all, const json& more) {
    if (all.is_object() && more.is_object()) {
        for (const auto& [key, value] : more.items())
            unite(all[key], value);
    } else if (all.is_array() && more.is_array()) {
        const std::set<json> known(all.begin(), all.end());
        std::ranges::copy_if(more, std::back_inserter(all),
                             [&](const json& entry) { return !known.contains(entry); });
    } else if (all.is_null()) {
        all = more;
    }
}

/// A host may have resolved sites in binaries that no other host has.
void merge_sites(const Directory& job, const Directory& into) {
    const auto saved = [](const Directory& directory) {
        const json sites = json::parse(store::read_if_present(directory.sites_file()).value_or(""),
                                       nullptr, false);
        return sites.is_object() ? sites : json::object();
    };
    const Turn turn(into);
    const json before = saved(into);
    json all = before;
    unite(all, saved(job));
    if (all != before)
        store::replace(into.sites_file(), all.dump());
}

/// Those whose mapped originals are on this host. Every host may ask, so none reads all ranks.
std::vector<fs::path> copied_from_here(const Directory& job) {
    std::vector<fs::path> files;
    for (const fs::path& original : Directory(store::local_directory()).files("mpitap-", ".tap"))
        if (const auto header = header_of(original))
            files.push_back(job.rank_file(header->rank));
    return files;
}

/// Only a rank's own host can tell that it is dead, and reading it there rescues its mapped file.
void note_deaths(const Directory& job, const std::vector<fs::path>& files) {
    for (const fs::path& file : files)
        try {
            if (store::Rank(job, file).state() == store::Rank::State::died && !job.ended())
                Directory::mark_ended(file);
        } catch (const std::runtime_error&) {
            // Damaged or read-only: it is gathered as it is.
        }
}

void add_job(const Directory& job, const Directory& into) {
    refuse_other_processes(job, into);
    note_deaths(job, job.rank_files());
    const store::StoredRun with_sites_resolved(job);
    // A rank's file lacks the blocks that it has flushed, so it goes before its logs.
    for (const fs::path& file : job.rank_files())
        copy_if(later, file, into);
    for (const char* prefix : {"rank-", "note-"})
        for (const fs::path& file : job.files(prefix, ""))
            if (file.extension() != ".tap")
                copy_if(longer, file, into);
    merge_sites(job, into);
    if (job.ended())
        into.mark_ended();
}

/// Each host numbers only the jobs that it saw, so a job's place is found by its identity.
Directory place_for(const Directory& job, const Directory& output) {
    for (int number = 1;; ++number)
        if (Directory place = output.job(number); place.claim_for_job_of(job))
            return place;
}

void describe(const Directory& job) {
    std::set<std::int64_t> present;
    std::int64_t size = 0;
    for (const fs::path& file : job.rank_files()) {
        // Every host may ask, so only the sizes of most files are looked at.
        if (std::error_code ignored; fs::file_size(file, ignored) < sizeof(store::Header))
            continue;
        present.insert(Directory::rank_of(file));
        if (const auto header = size == 0 ? header_of(file) : std::nullopt)
            size = std::min(header->size, store::most_ranks);
    }
    const auto missing = coverage::missing_ranks(present, size);
    say(fmt::format(
        "{} has {}{}", job.path().string(), wording::count(present.size(), "rank"),
        missing.empty() ? "" : fmt::format(" of {}, and lacks {}", size, wording::ranks(missing))));
}

/// Before anything is written.
void check(const std::vector<Directory>& parts, const Directory& output) {
    const auto must_match = [&](const Directory& other) {
        other.check_format();
        if (other.owner() != parts.front().owner())
            throw std::runtime_error(other.path().string() + " and " +
                                     parts.front().path().string() + " are of different jobs");
    };
    for (const Directory& part : parts) {
        must_match(part);
        if (part.result())
            throw std::runtime_error(part.path().string() +
                                     " is a mean or a difference, not a job");
    }
    if (fs::exists(output.owner_file()))
        must_match(output);
}

} // namespace

int gather(const GatherOptions& options) {
    options.settings.configure_reading();
    const std::vector<Directory> parts(options.parts.begin(), options.parts.end());
    const Directory output(options.output);
    // Run on every host of an allocation, it may meet one that had no rank.
    if (parts.size() == 1 && runtime::Launched::detect().size > 1 && !fs::exists(parts[0].path())) {
        say(store::host_name() + " has no " + options.parts[0]);
        return 0;
    }
    check(parts, output);
    if (!output.claim_for_owner_of(parts.front()))
        check(parts, output); // Another gatherer has just brought another job.

    for (const Directory& part : parts)
        for (const Directory& job : part.jobs())
            if (const Directory place = place_for(job, output);
                fs::equivalent(job.path(), place.path()))
                note_deaths(job, copied_from_here(job));
            else
                add_job(job, place);
    if (!output.holds_job())
        say(output.path().string() + " has no ranks yet");
    for (const Directory& job : output.jobs())
        describe(job);
    return 0;
}

} // namespace mpitap::cli
