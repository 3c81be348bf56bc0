#include "framework/store/directory.hpp"

#include "framework/store/files.hpp"
#include "framework/store/layout.hpp"
#include "params/words.hpp"

#include <algorithm>
#include <charconv>
#include <thread>

namespace mpitap::store {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view format_prefix = "mpitap run format ";

/// The `owner` file is created once and never changes; that is what makes a claim safe.
std::string claim_text(std::string_view kind, const std::string& identity) {
    return std::string(format_prefix) + std::to_string(format_version) + "\n" + std::string(kind) +
           " " + identity + "\n";
}

/// Every host's part of a run has the same, wherever it was made.
std::string owner_text(const Claimant& job) {
    return job.launch.empty() ? claim_text("family", job.family) : claim_text("launch", job.launch);
}

constexpr std::string_view spawned_kind = "spawned job";

/// Its maker may be between creating the file and writing it.
std::string read_claim(const fs::path& file) {
    std::string found;
    for (int wait = 0; wait < 2000 && (found = read_all(file)).empty(); ++wait)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return found;
}

bool claim(const fs::path& file, const std::string& text) {
    return create_new(file, text) || read_claim(file) == text;
}

fs::path task_file(const fs::path& directory, const std::string& task) {
    return directory / ("task-" + digest(task));
}

void make(const fs::path& path) {
    if (std::error_code error; !fs::create_directories(path, error) && !fs::is_directory(path))
        throw std::system_error(error, path.string());
}

} // namespace

fs::path Directory::rank_file(int rank) const {
    return path_ / ("rank-" + std::to_string(rank) + ".tap");
}

std::vector<fs::path> Directory::rank_files() const {
    auto found = files("rank-", ".tap");
    // Such as "rank-1 (copy).tap", which would count its rank twice.
    std::erase_if(found, [&](const fs::path& file) { return file != rank_file(rank_of(file)); });
    return found;
}

int Directory::rank_of(const fs::path& rank_file) {
    const std::string name = rank_file.filename();
    int rank = -1;
    std::from_chars(name.data() + name.find('-') + 1, name.data() + name.size(), rank);
    return rank;
}

std::vector<fs::path> Directory::files(std::string_view prefix, std::string_view suffix) const {
    std::vector<fs::path> found;
    for (const auto& entry : fs::directory_iterator(path_))
        if (const std::string name = entry.path().filename();
            name.starts_with(prefix) && name.ends_with(suffix))
            found.push_back(entry.path());
    std::ranges::sort(found);
    return found;
}

bool Directory::launched_by(const std::string& launch) const {
    return read_if_present(owner_file()) == claim_text("launch", launch);
}

bool Directory::houses(const Claimant& job) const {
    return (!job.launch.empty() && launched_by(job.launch)) ||
           (job.spawned && holds_job() && read_claim(path_ / "job").ends_with(job.family + "\n"));
}

Directory Directory::choice(int attempt, const Claimant& job) const {
    if (attempt == 1 || houses(job))
        return this->job(attempt);
    return Directory((path_.has_filename() ? path_ : path_.parent_path()).string() + "." +
                     std::to_string(attempt));
}

Directory Directory::job(int number) const {
    return number == 1 ? *this : Directory(path_ / ("job-" + std::to_string(number)));
}

std::vector<Directory> Directory::jobs() const {
    std::vector<fs::path> inside = files("job-", "");
    std::ranges::stable_sort(inside, [](const fs::path& a, const fs::path& b) {
        return a.native().size() < b.native().size();
    });
    std::vector<Directory> found{*this};
    for (const fs::path& path : inside)
        found.emplace_back(path);
    std::erase_if(found, [](const Directory& place) { return !place.holds_job(); });
    return found;
}

bool Directory::claim_for_launch(const std::string& launch) const {
    make(path_);
    return claim(owner_file(), claim_text("launch", launch));
}

bool Directory::claim_for_job(const Claimant& job) const {
    const std::string text =
        claim_text(job.spawned ? spawned_kind : "job", job.id + " of " + job.family);
    // All that any rank but the first few asks of the file system.
    if (read_if_present(path_ / "job") == text)
        return true;
    make(path_);
    return claim(owner_file(), owner_text(job)) && claim(path_ / "job", text);
}

bool Directory::claim_for_owner_of(const Directory& part) const {
    make(path_);
    return claim(owner_file(), part.owner());
}

bool Directory::claim_for_job_of(const Directory& part) const {
    return claim_for_owner_of(part) && claim(path_ / "job", read_claim(part.path_ / "job"));
}

bool Directory::claim_for_result(const Result& result) const {
    return create_new(owner_file(),
                      claim_text(result.is_mean ? "mean" : "difference", result.digest));
}

std::string Directory::owner() const {
    return read_claim(owner_file());
}

bool Directory::claim_task(const std::string& task) const {
    return create_new(task_file(path_, task), "");
}

bool Directory::has_task(const std::string& task) const {
    std::error_code ignored;
    return fs::exists(task_file(path_, task), ignored);
}

bool Directory::settle(const std::string& question, const std::string& answer) const {
    return claim(task_file(path_, question), answer);
}

void Directory::abandon() const {
    std::error_code ignored;
    fs::remove(owner_file(), ignored);
}

std::runtime_error Directory::occupied() const {
    return std::runtime_error(path_.string() +
                              " already holds a run; remove it or choose another with -o");
}

void Directory::require_vacant() const {
    if (fs::exists(owner_file()))
        throw occupied();
}

std::optional<Result> Directory::result() const {
    const auto words = params::split(params::split(owner(), "\r\n").back(), " ");
    if (words.front() != "mean" && words.front() != "difference")
        return std::nullopt;
    return Result{words.front() == "mean", words.back()};
}

bool Directory::holds_job() const {
    std::error_code ignored;
    return fs::exists(path_ / "job", ignored);
}

bool Directory::owns(const fs::path& file) const {
    std::error_code ignored;
    const fs::path real = fs::weakly_canonical(fs::absolute(file), ignored);
    const std::string name = real.filename();
    return fs::equivalent(real.parent_path(), path_, ignored) &&
           (name == "job" || name == "ended" || name == owner_file().filename() ||
            name == tables_file().filename() || name == sites_file().filename() ||
            name.starts_with("rank-") || name.starts_with("note-") || name.starts_with("task-"));
}

void Directory::check_format() const {
    if (!fs::is_directory(path_))
        throw std::runtime_error(path_.string() +
                                 (fs::exists(path_) ? " is not a directory" : " does not exist"));
    const fs::path file = owner_file();
    if (!fs::exists(file))
        throw std::runtime_error(path_.string() +
                                 " is not a run directory: it has no 'owner' file");
    const std::string text = read_all(file);
    std::uint32_t version = 0;
    if (text.starts_with(format_prefix))
        std::from_chars(text.data() + format_prefix.size(), text.data() + text.size(), version);
    if (version == 0)
        throw std::runtime_error(file.string() + " is damaged: it names no format version");
    if (version > format_version)
        throw std::runtime_error(file.string() + ": the run has format " + std::to_string(version) +
                                 ", and this mpitap reads up to " + std::to_string(format_version) +
                                 "; use a newer mpitap");
}

void Directory::mark_ended() const {
    create_new(path_ / "ended", "");
}

bool Directory::ended() const {
    return fs::exists(path_ / "ended");
}

void Directory::mark_ended(const fs::path& rank_file) {
    create_new(side_file_of(rank_file, "ended"), "");
}

bool Directory::ended(const fs::path& rank_file) const {
    return ended() || fs::exists(side_file_of(rank_file, "ended"));
}

std::string Directory::further_jobs() const {
    constexpr std::size_t most_named = 4;
    params::Words names;
    for (const Directory& job : jobs())
        if (job.path_ != path_) {
            const bool spawned =
                read_if_present(job.path_ / "job").value_or("").contains(spawned_kind);
            names.push_back(job.path_.string() + (spawned ? " (spawned)" : ""));
        }
    const std::size_t count = names.size();
    if (count > most_named) {
        names.erase(names.begin() + most_named - 2, names.end() - 1);
        names.insert(names.end() - 1, "...");
    }
    if (count <= 1)
        return count == 0 ? "" : "one more job has a run of its own: " + names.front();
    return std::to_string(count) + " more jobs have runs of their own: " + params::join(names);
}

bool Directory::add_note(const std::string& sentence) const {
    return create_new(path_ / ("note-" + digest(sentence) + ".txt"), sentence);
}

std::vector<std::string> Directory::notes() const {
    std::vector<std::string> sentences;
    for (const auto& file : files("note-", ".txt"))
        if (auto sentence = read_if_present(file); sentence && !sentence->empty())
            sentences.push_back(std::move(*sentence));
    return sentences;
}

fs::path side_file_of(const fs::path& rank_file, const std::string& name) {
    return rank_file.parent_path() / (rank_file.stem().string() + "-" + name);
}

} // namespace mpitap::store
