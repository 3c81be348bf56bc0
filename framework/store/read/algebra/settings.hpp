// How two sets of runs were set up differently.
#pragma once

#include "framework/store/read/algebra/operand.hpp"

namespace mpitap::store::algebra {

struct NamedRuns {
    std::string_view name;
    std::span<const Operand> runs;
};

/// diff.settings, without rows.
Sheet settings_sheet();

/// Fills that in. `keeper` keeps its text.
void compare_settings(const NamedRuns& before, const NamedRuns& after, Run& keeper, Sheet& sheet);

} // namespace mpitap::store::algebra
