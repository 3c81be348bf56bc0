#include "framework/mca/frameworks.hpp"

#include "config.h"

#include <array>

namespace mpitap::mca {
namespace {

using Type = Parameter::Type;
using Selects = Framework::Selects;

constexpr std::array general{
    Parameter{.name = "output",
              .type = Type::path,
              .level = 1,
              .help = "The run directory. Empty means a new mpitap-PROGRAM-... in the working "
                      "directory. Set it when a script needs to know the name."},
    Parameter{.name = "mca_component_path",
              .type = Type::list,
              .level = 4,
              .help = "Directories, separated by colons or commas, to search for plugins before "
                      "the installed ones. Set it to use a component of your own."},
};

constexpr std::array module_base{
    Parameter{.name = "paused",
              .type = Type::boolean,
              .default_value = "false",
              .level = 2,
              .help = "Start as if MPI_Pcontrol(0) had been called. Set it to record only after "
                      "the program calls MPI_Pcontrol(1)."},
    Parameter{.name = "heartbeat",
              .type = Type::duration,
              .default_value = "100ms",
              .minimum = "1ms",
              .maximum = "1h",
              .level = 5,
              .help = "How often a rank notes that it is alive, which dates its death. Raise it if "
                      "even that wake-up disturbs the job."},
    Parameter{.name = "storage",
              .type = Type::enumeration,
              .default_value = "auto",
              .choices = "auto,direct,copy",
              .level = 5,
              .help = "direct maps the run's files; copy maps node-local files and copies them "
                      "out; auto maps only ext4, XFS, tmpfs and overlays. Choose copy if one of "
                      "those holds snapshots or shared extents and may fill up."},
    Parameter{.name = "copy_interval",
              .type = Type::duration,
              .default_value = "5s",
              .minimum = "10ms",
              .maximum = "24h",
              .level = 5,
              .help = "How often node-local files are copied out; at least a millisecond for each "
                      "rank of the job. Raise it to spare a parallel file system, lower it for a "
                      "fresher view from other hosts."},
    Parameter{.name = "file_limit",
              .type = Type::size,
              .default_value = "1G",
              .minimum = "32K",
              .maximum = "16G",
              .level = 6,
              .help = "The largest file that a rank may write; past it, new rows are lost and the "
                      "run says so. Lower it to protect a small quota."},
};

constexpr std::array all{
    Framework{{.name = "module",
               .type = Type::list,
               .default_value = MPITAP_DEFAULT_MODULES,
               .level = 1,
               .help = "What to record: module names, ^names for the default set without them, "
                       "all or none. Narrow it to lower the cost."},
              Selects::many,
              true,
              module_base},
    Framework{{.name = "clock",
               .type = Type::list,
               .default_value = "all",
               .level = 4,
               .help = "The clocks to choose from by priority: names, ^names or all. Set it to "
                       "monotonic if processes migrate between machines."},
              Selects::one_by_priority,
              true,
              {}},
    Framework{{.name = "analysis",
               .type = Type::list,
               .default_value = "all",
               .level = 3,
               .help = "What a report works out: names, ^names, all or none. Narrow it for a "
                       "shorter or quicker report."},
              Selects::many,
              false,
              {}},
    Framework{{.name = "format",
               .type = Type::string,
               .default_value = "text",
               .level = 2,
               .help = "How 'mpitap report' writes, by a format's name; the same as --format. "
                       "Set it when scripts read your reports."},
              Selects::one_by_name,
              false,
              {}},
};

} // namespace

std::span<const Framework> frameworks() {
    return all;
}

std::span<const Parameter> general_parameters() {
    return general;
}

} // namespace mpitap::mca
