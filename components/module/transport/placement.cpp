#include "placement.hpp"

#include <hwloc.h>
#include <sched.h>

namespace mpitap::transport {
namespace {

/// The transport analysis fills in all but `cpus`, as that takes every rank.
struct Binding {
    Text cpus{};
    Text bound_to{};
    Text shares_core_with{};
};

constexpr std::array binding_columns{
    MPITAP_COLUMN(Binding, cpus, max, "", "The CPUs that it may run on, once MPI has started"),
    MPITAP_COLUMN(Binding, bound_to, max, "", "core, cache, numa, package, host, or unbound"),
    MPITAP_COLUMN(Binding, shares_core_with, max, "",
                  "Ranks confined to the same cores, if they outnumber the cores"),
};

struct Cpu {
    std::int32_t cpu, core, cache, numa, package;
};

constexpr std::array cpu_columns{
    MPITAP_COLUMN(Cpu, cpu, key, "", "The kernel's number for it"),
    MPITAP_COLUMN(Cpu, core, max, "", "hwloc's logical index, as for the rest"),
    MPITAP_COLUMN(Cpu, cache, max, "", "Its outermost cache"),
    MPITAP_COLUMN(Cpu, numa, max, "", "Its NUMA node"),
    MPITAP_COLUMN(Cpu, package, max, "", "Its package"),
};

std::string allowed_cpus() {
    constexpr int most_cpus = 8192;
    std::array<unsigned long, most_cpus / 64> mask{};
    const std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)> set(hwloc_bitmap_alloc(),
                                                                            hwloc_bitmap_free);
    if (!set || sched_getaffinity(0, sizeof mask, reinterpret_cast<cpu_set_t*>(mask.data())) != 0)
        return {};
    for (unsigned i = 0; i < mask.size(); ++i)
        hwloc_bitmap_set_ith_ulong(set.get(), i, mask[i]);
    std::string list(static_cast<std::size_t>(hwloc_bitmap_list_snprintf(nullptr, 0, set.get())),
                     ' ');
    hwloc_bitmap_list_snprintf(list.data(), list.size() + 1, set.get());
    return list;
}

Cpu describe(const hwloc_obj* unit) {
    Cpu cpu{static_cast<std::int32_t>(unit->os_index), unknown32, unknown32, unknown32, unknown32};
    for (const hwloc_obj* part = unit; part != nullptr; part = part->parent) {
        const auto index = static_cast<std::int32_t>(part->logical_index);
        if (part->type == HWLOC_OBJ_CORE)
            cpu.core = index;
        else if (part->type == HWLOC_OBJ_PACKAGE)
            cpu.package = index;
        else if (hwloc_obj_type_is_dcache(part->type) != 0)
            cpu.cache = index;
        if (cpu.numa == unknown32 && part->memory_first_child != nullptr)
            cpu.numa = static_cast<std::int32_t>(part->memory_first_child->logical_index);
    }
    return cpu;
}

void record_topology(Host& host) {
    hwloc_topology_t topology = nullptr;
    // Its plugins are for devices, and would load megabytes of libraries.
    constexpr const char* plugins = "HWLOC_PLUGINS_PATH";
    const bool hidden = std::getenv(plugins) == nullptr && setenv(plugins, "", 0) == 0;
    const int failed = hwloc_topology_init(&topology);
    if (hidden)
        unsetenv(plugins);
    if (failed != 0)
        return;
    const std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)> owner(
        topology, hwloc_topology_destroy);
    // The x86 backend would move the program's thread to every CPU in turn.
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    // Other ranks may be allowed other CPUs than this one.
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    if (hwloc_topology_load(topology) != 0)
        return;
    for (hwloc_obj_t unit = nullptr;
         (unit = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, unit)) != nullptr;)
        host.add_row(cpus_table, describe(unit));
}

} // namespace

constinit const Table bindings_table{
    .name = "transport.bindings", .help = "Where each rank may run", .columns = binding_columns};
constinit const Table cpus_table{.name = "transport.cpus",
                                 .help = "Each host's CPUs, as one of its ranks found them",
                                 .columns = cpu_columns};

void record_placement(Host& host) {
    host.add_row(bindings_table, Binding{host.text(allowed_cpus())});
    if (host.first_on_host("topology"))
        record_topology(host);
}

} // namespace mpitap::transport
