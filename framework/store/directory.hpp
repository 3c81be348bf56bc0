// The run directory: which files it holds, and how a job gets one to itself.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace mpitap::store {

/// Failures throw std::system_error.
class Directory {
public:
    explicit Directory(std::filesystem::path path) : path_(std::move(path)) {}

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path rank_file(int rank) const;
    std::vector<std::filesystem::path> rank_files() const;
    std::filesystem::path sites_file() const { return path_ / "sites.json"; }

    /// The `attempt`th choice, from 1, for a job that wants this directory: further jobs of its
    /// own launch go inside it, and strangers beside it.
    Directory choice(int attempt, const std::string& launch) const;

    /// Reserves the directory for one `mpitap run`. False if it holds any run.
    bool claim_for_launch(const std::string& launch) const;
    /// True if the directory is now, or already was, this job's. Its ranks may all try at once.
    bool claim_for_job(const std::string& job, const std::string& launch) const;
    /// True for the first rank to ask.
    bool claim_task(const std::string& task) const;
    bool has_task(const std::string& task) const;
    /// Whether `answer` is the first that any rank gave to `question`, which then counts as a task.
    bool settle(const std::string& question, const std::string& answer) const;
    /// Gives up a claim that no job used.
    void abandon_launch() const;

    bool launched_by(const std::string& launch) const;
    bool holds_job() const;
    /// Whether `file` is named as those that make up the run are.
    bool owns(const std::filesystem::path& file) const;
    /// Throws std::runtime_error unless this is a run that this version reads.
    void check_format() const;

    /// Notes that every process of the job has ended.
    void mark_ended() const;
    bool ended() const;

    /// True for the one caller, among all ranks, that added this sentence.
    bool add_note(const std::string& sentence) const;
    std::vector<std::string> notes() const;

private:
    std::vector<std::filesystem::path> files(std::string_view prefix,
                                             std::string_view suffix) const;

    std::filesystem::path path_;
};

/// `rank-3-NAME` beside `rank-3.tap`.
std::filesystem::path side_file_of(const std::filesystem::path& rank_file, const std::string& name);

} // namespace mpitap::store
