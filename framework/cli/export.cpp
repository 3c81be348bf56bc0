// mpitap export
#include "framework/cli/command.hpp"
#include "framework/cli/output.hpp"
#include "framework/cli/reader.hpp"

#include <mpitap/wording.hpp>

namespace mpitap::cli {
namespace {

trace::Selection selection_of(const ExportOptions& options) {
    const auto time = [](std::string_view option, const std::string& text, std::int64_t otherwise) {
        return text.empty() ? otherwise
                            : std::get<std::chrono::nanoseconds>(
                                  parse_option(option, {.type = Parameter::Type::duration}, text))
                                  .count();
    };
    const trace::Selection all;
    trace::Selection selection{time("--from", options.from, all.from),
                               time("--to", options.to, all.to),
                               std::get<RankSet>(parse_option(
                                   "--ranks", {.type = Parameter::Type::ranks}, options.ranks))};
    if (selection.to < selection.from)
        throw std::invalid_argument("--to is before --from");
    return selection;
}

} // namespace

int export_trace(const ExportOptions& options) {
    const trace::Selection selection = selection_of(options);
    auto configuration = options.settings.configure_reading();
    const auto format = selected_format(configuration);
    const store::Directory directory(options.directory);
    Output output(options.output, directory);
    Reader reader(configuration, directory, options.clocks);
    reader.require_records();

    trace::Trace* trace = reader.run().trace();
    if (reader.run().origin() != Run::Origin::job)
        throw std::runtime_error(options.directory +
                                 " is a mean or a difference, which has no "
                                 "event log; export one of the runs that it was made of");
    if (trace == nullptr)
        throw std::runtime_error(options.directory +
                                 " has no event log; record one with 'mpitap run --trace'");
    const auto streams = trace->streams();
    if (std::ranges::none_of(streams,
                             [&](const auto& stream) { return selection.ranks.has(stream.rank); }))
        throw std::runtime_error("--ranks: none of " + options.ranks + " has an event log");
    if (selection.from > trace->duration())
        throw std::runtime_error("--from: the run ends at " +
                                 wording::seconds(static_cast<double>(trace->duration()) / 1e9));

    format->write_trace(output, reader.run(), selection);
    output.finish();
    reader.say_notes();
    return 0;
}

} // namespace mpitap::cli
