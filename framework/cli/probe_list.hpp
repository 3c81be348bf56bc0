// mpitap info --probes
#pragma once

#include <mpitap/report.hpp>

namespace mpitap::cli {

/// The probes that a binary or an object file declares, read without running it.
class ProbeList {
public:
    /// Throws std::exception, naming the file.
    explicit ProbeList(const std::string& binary);
    ProbeList(const ProbeList&) = delete;
    ProbeList& operator=(const ProbeList&) = delete;

    const Sheet& sheet() const { return sheet_; }

private:
    std::string texts_;
    Sheet sheet_;
};

} // namespace mpitap::cli
