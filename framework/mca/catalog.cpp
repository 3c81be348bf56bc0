#include "framework/mca/catalog.hpp"

#include "framework/mca/frameworks.hpp"

#include <algorithm>

// Weak, since the observed process does not link analyses and formats but must know their names.
#define MPITAP_BUILTIN(framework, name, direct)                                                    \
    extern "C" [[gnu::weak]] const mpitap::Descriptor mpitap_##framework##_##name##_component;
#include "builtin.def"
#undef MPITAP_BUILTIN

namespace mpitap::mca {
namespace {

namespace fs = std::filesystem;

std::vector<Entry> builtin() {
    return {
#define MPITAP_BUILTIN(framework, name, direct)                                                    \
    Entry{#framework, #name, {}, &mpitap_##framework##_##name##_component, {}, direct},
#include "builtin.def"
#undef MPITAP_BUILTIN
    };
}

void add_plugin(std::vector<Entry>& entries, const fs::path& file) {
    const std::string stem = file.stem();
    for (const auto& framework : frameworks()) {
        const std::string prefix = "mpitap_" + std::string(framework.name()) + "_";
        if (file.extension() != ".so" || !stem.starts_with(prefix))
            continue;
        const Entry found{std::string(framework.name()), stem.substr(prefix.size()), file};
        const auto same = [&](const Entry& entry) { return entry.prefix() == found.prefix(); };
        if (std::ranges::none_of(entries, same))
            entries.push_back(found);
    }
}

} // namespace

std::vector<Entry> discover(const std::vector<fs::path>& directories) {
    std::vector<Entry> entries = builtin();
    for (const auto& directory : directories) {
        std::error_code ignored;
        for (const auto& file : fs::directory_iterator(directory, ignored))
            add_plugin(entries, fs::absolute(file.path()));
    }
    std::ranges::sort(entries, [](const Entry& a, const Entry& b) { return a.name < b.name; });
    return entries;
}

} // namespace mpitap::mca
