// The subcommands. Each returns the exit status, and throws params::Error or std::invalid_argument
// for bad usage and any other exception for a failure.
#pragma once

#include "framework/mca/configuration.hpp"

#include <functional>
#include <optional>

namespace mpitap::cli {

/// What the command line asks for.
using Action = std::function<int()>;

inline constexpr int failure = 1;
inline constexpr int bad_usage = 2;

/// `--mca` and `--config`, and options that stand for a parameter.
struct Settings {
    params::CommandLine command_line() const;
    mca::Configuration configure() const;
    /// Throws params::Error if the command line sets a parameter that starts with one of these.
    void refuse(const params::Words& prefixes, const std::string& because) const;
    /// For the subcommands that read a run.
    mca::Configuration configure_reading() const;

    std::vector<std::pair<std::string, std::string>> values;
    std::vector<std::string> files;
};

struct RunOptions {
    Settings settings;
    std::vector<std::string> command;
    bool quiet = false;
    bool trace = false;
};
int run(const RunOptions& options);

struct InfoOptions {
    Settings settings;
    std::vector<std::string> component; ///< Framework and component, or empty.
    std::string probes;                 ///< A binary, or empty.
    int level = 0;                      ///< Zero if not given.
    bool all = false;
    bool parsable = false;
    bool json = false;
    bool yaml = false;
};
int info(const InfoOptions& options);

struct ReportOptions {
    Settings settings;
    std::string directory;
    std::string table;
    std::string output;
    std::string clocks;
    std::string ranks = "all";
    std::vector<std::string> functions, sites; ///< Patterns.
    std::vector<std::string> group_by, sort_by;
    int top = 0; ///< Zero if not given.
    bool list = false;
};
int report(const ReportOptions& options);

struct ExportOptions {
    Settings settings;
    std::string directory;
    std::string output;
    std::string clocks;
    std::string from, to;
    std::string ranks = "all";
};
int export_trace(const ExportOptions& options);

struct ClocksyncOptions {
    Settings settings;
    std::string output;
    std::string duration = "2s";
    std::string library;
};
int clocksync(const ClocksyncOptions& options);

struct MeanOptions {
    Settings settings;
    std::vector<std::string> runs;
    std::string output;
    bool quiet = false;
};
int mean(const MeanOptions& options);

struct DiffOptions {
    Settings settings;
    std::string before, after;
    std::string output;
    std::string table;
    std::optional<std::string> fail_above;
    std::vector<std::string> fail_on; ///< Patterns.
};
int diff(const DiffOptions& options);

struct VarsOptions {
    Settings settings;
    std::vector<std::string> patterns;
    std::string library;
    bool performance = false;
    bool control = false;
};
int vars(const VarsOptions& options);

struct GatherOptions {
    Settings settings;
    std::vector<std::string> parts;
    std::string output;
};
int gather(const GatherOptions& options);

struct TopOptions {
    Settings settings;
    std::string directory;
    std::string interval = "1s";
    int count = 0; ///< Zero for as long as the job runs.
};
int top(const TopOptions& options);

/// Reads an option's value as a parameter's is read. Throws params::Error.
Parameters::Value parse_option(std::string_view option, const Parameter& form,
                               std::string_view text);

/// On stderr, as `mpitap: sentence`.
void say(std::string_view sentence);

} // namespace mpitap::cli
