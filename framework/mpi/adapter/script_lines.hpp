// The lines of Python scripts that have called MPI, as records in the run.
#pragma once

#include "framework/mpi/adapter/library.hpp"

namespace mpitap::mpi {

/// For one thread at a time.
class ScriptLines {
public:
    /// `package` is mpi4py's directory.
    explicit ScriptLines(const std::filesystem::path& package);

    /// The record for calls that no line made, and for lines past the limit.
    std::uint32_t none() const { return none_; }
    std::uint32_t record(const std::string& file, int line, const std::string& function);

    /// Whether `file` is mpi4py's or Python's own, so that its caller says more.
    bool is_plumbing(const std::filesystem::path& file) const;

private:
    store::ObjectRecord describe(const std::string& file) const;

    struct Script {
        store::ObjectRecord description;
        std::map<int, std::uint32_t> lines{};
    };

    std::string package_;
    std::int64_t started_ns_; ///< When the process did, by the calendar.
    std::uint32_t none_;
    std::map<std::string, Script> scripts_;
    std::size_t count_ = 0;
};

} // namespace mpitap::mpi
