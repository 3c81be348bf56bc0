#include "framework/mpi/adapter/script_lines.hpp"

#include "framework/store/fingerprint.hpp"
#include "framework/store/process.hpp"

namespace mpitap::mpi {
namespace {

namespace fs = std::filesystem;

/// Only generated code has more.
constexpr std::size_t most_lines = 50'000;
constexpr std::int64_t second = 1'000'000'000;

std::uint32_t add(const store::ScriptLineRecord& line) {
    return process->writer().append(store::RecordType::object, &line, sizeof line).id;
}

std::int64_t process_start_ns() {
    const auto status = store::process_status(getpid());
    if (!status)
        return 0;
    return store::nanoseconds(CLOCK_REALTIME) - store::nanoseconds(CLOCK_BOOTTIME) +
           (status->start + 1) * (second / sysconf(_SC_CLK_TCK));
}

} // namespace

ScriptLines::ScriptLines(const fs::path& package)
    : package_(package.lexically_normal() / ""), started_ns_(process_start_ns()),
      none_(add({{process->text("<python>"), {}}, {}, 0})) {}

std::uint32_t ScriptLines::record(const std::string& file, int line, const std::string& function) {
    auto script = scripts_.find(file);
    if (script != scripts_.end() && script->second.lines.contains(line))
        return script->second.lines[line];
    if (count_ == most_lines)
        return none_;
    if (++count_ == most_lines)
        process->warn("calls from Python lines beyond the first " + std::to_string(most_lines) +
                      " are counted at the site <python>");
    if (script == scripts_.end())
        script = scripts_.emplace(file, Script{describe(file)}).first;
    return script->second.lines[line] =
               add({script->second.description, process->text(function), line});
}

bool ScriptLines::is_plumbing(const fs::path& file) const {
    const fs::path directory = file.parent_path();
    return file.lexically_normal().native().starts_with(package_) ||
           file.native().starts_with("<frozen ") ||
           (directory.filename().native().starts_with("python3.") &&
            directory.parent_path().filename().native().starts_with("lib"));
}

/// With no fingerprint unless the file is surely the one that Python compiled.
store::ObjectRecord ScriptLines::describe(const std::string& file) const {
    const fs::path path = (fs::path(mpitap_starting_directory) / file).lexically_normal();
    struct stat status{};
    std::error_code ignored;
    // A relative name may also stand for a file where the script has since gone.
    if (stat(path.c_str(), &status) != 0 ||
        (fs::exists(file, ignored) && !fs::equivalent(file, path, ignored)))
        return {process->text(file), {}};
    const bool unchanged = status.st_ctim.tv_sec * second + status.st_ctim.tv_nsec <= started_ns_;
    return {process->text(path.native()),
            unchanged ? process->text(store::fingerprint(path, {})) : Text{}};
}

} // namespace mpitap::mpi
