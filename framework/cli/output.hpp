// Where `-o` sends a subcommand's result.
#pragma once

#include "framework/store/directory.hpp"
#include "framework/store/files.hpp"

#include <mpitap/report.hpp>

#include <fstream>

namespace mpitap::cli {

/// A file is replaced only by finish(), so a failure leaves it as it was.
class Output final : public Destination {
public:
    /// An empty `path` is standard output. `run` is the directory that must not be harmed.
    Output(std::filesystem::path path, const store::Directory& run);

    std::ostream& stream() override;
    std::ostream& binary_stream() override;
    std::filesystem::path directory() override;

    void finish();

private:
    [[noreturn]] void fail() const;

    std::filesystem::path path_;
    std::optional<store::Draft> draft_;
    std::ofstream file_;
};

} // namespace mpitap::cli
