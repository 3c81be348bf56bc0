#include "framework/mca/catalog.hpp"

#include "framework/mca/frameworks.hpp"

#include <algorithm>
#include <dlfcn.h>
#include <ltdl.h>

// Weak, since the observed process does not link analyses and formats but must know their names.
#define MPITAP_BUILTIN(framework, name)                                                            \
    extern "C" [[gnu::weak]] const mpitap::Descriptor mpitap_##framework##_##name##_component;
#include "builtin.def"
#undef MPITAP_BUILTIN

namespace mpitap::mca {
namespace {

namespace fs = std::filesystem;

std::vector<Entry> builtin() {
    return {
#define MPITAP_BUILTIN(framework, name)                                                            \
    Entry{#framework, #name, {}, &mpitap_##framework##_##name##_component},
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
        if (std::none_of(entries.begin(), entries.end(), same))
            entries.push_back(found);
    }
}

/// libltdl calls every failure "file not found", so the system's loader is asked.
std::string load_failure(const fs::path& plugin) {
    if (dlopen(plugin.c_str(), RTLD_NOW | RTLD_LOCAL) == nullptr)
        return dlerror();
    return {};
}

std::string load(Entry& entry) {
    // Asked first, since it also binds every symbol: libltdl binds lazily, and a missing symbol
    // would end the observed program in mid-run.
    if (auto failure = load_failure(entry.plugin); !failure.empty())
        return failure;
    lt_dladvise advice = nullptr;
    lt_dlhandle handle = nullptr;
    if (lt_dlinit() == 0 && lt_dladvise_init(&advice) == 0 && lt_dladvise_local(&advice) == 0)
        handle = lt_dlopenadvise(entry.plugin.c_str(), advice);
    lt_dladvise_destroy(&advice);
    if (handle == nullptr)
        return entry.plugin.string() + ": " + lt_dlerror();

    const std::string symbol = "mpitap_" + entry.prefix() + "component";
    const auto* descriptor = static_cast<const Descriptor*>(lt_dlsym(handle, symbol.c_str()));
    if (descriptor == nullptr)
        return entry.plugin.string() + " does not define " + symbol +
               "; its file name must match its MPITAP_COMPONENT";
    if (descriptor->abi != component_abi)
        return entry.plugin.string() + " was built for component ABI " +
               std::to_string(descriptor->abi) + ", but this mpitap has ABI " +
               std::to_string(component_abi) + "; rebuild it";
    if (descriptor->create == nullptr)
        return entry.plugin.string() + " has no 'create' in its descriptor";
    entry.descriptor = descriptor;
    return {};
}

} // namespace

std::vector<Entry> discover(const std::vector<fs::path>& directories) {
    std::vector<Entry> entries = builtin();
    for (const auto& directory : directories) {
        std::error_code ignored;
        for (const auto& file : fs::directory_iterator(directory, ignored))
            add_plugin(entries, fs::absolute(file.path()));
    }
    std::sort(entries.begin(), entries.end(),
              [](const Entry& a, const Entry& b) { return a.name < b.name; });
    return entries;
}

void open(Entry& entry) {
    if (!entry.plugin.empty())
        entry.fault = load(entry);
}

} // namespace mpitap::mca
