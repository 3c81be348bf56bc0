// Where a job's ranks meet without communicating: the run directory, and what is said once.
#pragma once

#include "framework/runtime/launch/launcher.hpp"
#include "framework/store/directory.hpp"

#include <optional>

/// Set by the entry library. A relative `output` is taken from here, wherever a rank has gone
/// since.
extern "C" const char* mpitap_starting_directory;

namespace mpitap::runtime {

/// `mpitap-PROGRAM-SUFFIX`, with only harmless characters.
std::string default_directory_name(const std::string& program, const std::string& suffix);

/// Prints unless another rank of the job on this host already has.
void say_once_on_host(const Launched& launched, const std::string& sentence);

class Output {
public:
    explicit Output(std::string requested) : requested_(std::move(requested)) {}

    /// Joins the job's directory and creates this rank's file, empty. Throws std::system_error.
    std::filesystem::path open();

    /// Once for the job: on stderr, and in the run if there is one.
    void say(const std::string& sentence) const noexcept;

    const Launched& launched() const { return launched_; }

private:
    std::string requested_;
    Launched launched_ = Launched::detect();
    std::optional<store::Directory> directory_;
};

} // namespace mpitap::runtime
