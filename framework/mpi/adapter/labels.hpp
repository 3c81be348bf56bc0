// What tables call a communicator or a window. The caller holds the communicators' lock.
#pragma once

#include "framework/mpi/adapter/library.hpp"

namespace mpitap::mpi {

class Labels {
public:
    struct Made {
        Label id;
        store::LabelRecord* own; ///< Null if others share the label.
    };

    /// Past a limit, all that one line makes share a label, so that tables stay bounded.
    Made made_at(const runtime::CallSite& site);
    Made named(std::string_view name);

private:
    struct Line {
        std::int32_t count = 0;
        Label shared{};
    };

    std::map<std::uint64_t, Line> lines_;
    std::map<Text, Label> names_;
};

} // namespace mpitap::mpi
