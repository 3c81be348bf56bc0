#include "framework/store/directory.hpp"

#include "framework/store/files.hpp"
#include "framework/store/layout.hpp"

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

bool claim(const fs::path& file, const std::string& text) {
    if (create_new(file, text))
        return true;
    // The winner may be between creating the file and writing it.
    for (int wait = 0; wait < 2000; ++wait) {
        if (const std::string found = read_all(file); !found.empty())
            return found == text;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return false;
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
    return files("rank-", ".tap");
}

std::vector<fs::path> Directory::files(std::string_view prefix, std::string_view suffix) const {
    std::vector<fs::path> found;
    for (const auto& entry : fs::directory_iterator(path_))
        if (const std::string name = entry.path().filename();
            name.starts_with(prefix) && name.ends_with(suffix))
            found.push_back(entry.path());
    std::sort(found.begin(), found.end());
    return found;
}

bool Directory::launched_by(const std::string& launch) const {
    return read_if_present(path_ / "owner") == claim_text("launch", launch);
}

Directory Directory::choice(int attempt, const std::string& launch) const {
    const std::string number = std::to_string(attempt);
    if (attempt == 1)
        return *this;
    if (launched_by(launch))
        return Directory(path_ / ("job-" + number));
    return Directory((path_.has_filename() ? path_ : path_.parent_path()).string() + "." + number);
}

bool Directory::claim_for_launch(const std::string& launch) const {
    make(path_);
    return claim(path_ / "owner", claim_text("launch", launch));
}

bool Directory::claim_for_job(const std::string& job, const std::string& launch) const {
    make(path_);
    const std::string text = claim_text("job", job);
    return (launched_by(launch) || claim(path_ / "owner", text)) && claim(path_ / "job", text);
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

void Directory::abandon_launch() const {
    std::error_code ignored;
    fs::remove(path_ / "owner", ignored);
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
           (name == "owner" || name == "job" || name == "ended" ||
            real.filename() == sites_file().filename() || name.starts_with("rank-") ||
            name.starts_with("note-") || name.starts_with("task-"));
}

void Directory::check_format() const {
    if (!fs::is_directory(path_))
        throw std::runtime_error(path_.string() +
                                 (fs::exists(path_) ? " is not a directory" : " does not exist"));
    const fs::path file = path_ / "owner";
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
