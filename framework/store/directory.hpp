// The run directory: which files it holds, and how a job gets one to itself.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace mpitap::store {

/// A job that wants a directory. All its ranks agree on this without communicating.
struct Claimant {
    std::string id;     ///< No other job's.
    std::string family; ///< Shared with the jobs that it spawns.
    std::string launch; ///< Empty unless it runs under `mpitap run -- LAUNCHER`.
    bool spawned = false;
};

/// What a directory holds in place of a job.
struct Result {
    bool is_mean;       ///< Or else a difference.
    std::string digest; ///< Of its tables_file().
};

/// Failures throw std::system_error.
class Directory {
public:
    explicit Directory(std::filesystem::path path) : path_(std::move(path)) {}

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path rank_file(int rank) const;
    std::vector<std::filesystem::path> rank_files() const;
    /// By the name of one of those; negative if that has no number.
    static int rank_of(const std::filesystem::path& rank_file);
    std::filesystem::path owner_file() const { return path_ / "owner"; }
    std::filesystem::path tables_file() const { return path_ / "tables.cbor"; }
    std::filesystem::path sites_file() const { return path_ / "sites.json"; }

    /// The `attempt`th choice, from 1, for a job that wants this directory: further jobs of its
    /// own launch and spawned ones go inside it, and strangers beside it.
    Directory choice(int attempt, const Claimant& job) const;
    /// The `number`th job's place, from 1, which is this directory itself.
    Directory job(int number) const;
    /// Those that hold a job, in order.
    std::vector<Directory> jobs() const;

    /// Reserves the directory for one `mpitap run`. False if it holds any run.
    bool claim_for_launch(const std::string& launch) const;
    /// True if the directory is now, or already was, this job's. Its ranks may all try at once.
    bool claim_for_job(const Claimant& job) const;
    /// Likewise, for the launch or family whose run `part` is, and then for its job.
    bool claim_for_owner_of(const Directory& part) const;
    bool claim_for_job_of(const Directory& part) const;
    /// False if it holds any run.
    bool claim_for_result(const Result& result) const;
    /// The same for all parts of one run, and for no others.
    std::string owner() const;
    /// True for the first rank to ask.
    bool claim_task(const std::string& task) const;
    bool has_task(const std::string& task) const;
    /// Whether `answer` is the first that any rank gave to `question`, which then counts as a task.
    bool settle(const std::string& question, const std::string& answer) const;
    /// Gives up a claim that was not used.
    void abandon() const;
    /// What to throw when a claim fails.
    std::runtime_error occupied() const;
    /// Throws that if a claim would.
    void require_vacant() const;

    bool launched_by(const std::string& launch) const;
    bool holds_job() const;
    /// Nothing for a job's directory. Only after check_format().
    std::optional<Result> result() const;
    /// Whether `file` is named as those that make up the run are.
    bool owns(const std::filesystem::path& file) const;
    /// Throws std::runtime_error unless this is a run that this version reads.
    void check_format() const;

    /// Notes that every process of the job has ended.
    void mark_ended() const;
    bool ended() const;
    /// The same of one rank, as seen on its host.
    static void mark_ended(const std::filesystem::path& rank_file);
    bool ended(const std::filesystem::path& rank_file) const;

    /// True for the one caller, among all ranks, that added this sentence.
    bool add_note(const std::string& sentence) const;
    std::vector<std::string> notes() const;
    /// A sentence that names the jobs inside; empty if there are none.
    std::string further_jobs() const;

    std::vector<std::filesystem::path> files(std::string_view prefix,
                                             std::string_view suffix) const;

private:
    /// Whether `job` belongs here or inside, and is no stranger.
    bool houses(const Claimant& job) const;

    std::filesystem::path path_;
};

/// `rank-3-NAME` beside `rank-3.tap`.
std::filesystem::path side_file_of(const std::filesystem::path& rank_file, const std::string& name);

} // namespace mpitap::store
