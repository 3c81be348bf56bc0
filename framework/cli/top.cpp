// mpitap top
#include "framework/cli/command.hpp"
#include "framework/cli/reader.hpp"

#include <mpitap/coverage.hpp>
#include <mpitap/wording.hpp>

#include <fmt/core.h>

#include <iostream>
#include <sstream>
#include <sys/ioctl.h>
#include <thread>
#include <unistd.h>

namespace mpitap::cli {
namespace {

using Type = Field::Type;

/// What a rank has done up to its last sign of life.
struct Progress {
    double at = 0, seconds = 0, calls = 0, sent = 0, received = 0;
};
using ByRank = std::map<std::int64_t, Progress>;

ByRank progress_of(Run& run) {
    ByRank all;
    for (const Record& rank : run.records("run.ranks"))
        all[rank.rank()].at = number(rank["seconds"]);
    for (const Record& calls : run.records("timing.calls")) {
        if (text(calls["kind"]) == "setup")
            continue;
        Progress& rank = all[calls.rank()];
        rank.seconds += number(calls["seconds"]);
        rank.calls += number(calls["calls"]);
        rank.sent += number(calls["bytes_sent"]);
        rank.received += number(calls["bytes_received"]);
    }
    return all;
}

std::map<std::int64_t, Value> current_calls(Run& run) {
    std::map<std::int64_t, Value> calls;
    for (const Record& thread : run.records("run.threads"))
        if (text(thread["waiting"]) != "outside")
            calls.emplace(thread.rank(),
                          run.keep(fmt::format("{} at {}", text(thread["function"]),
                                               wording::brief_site(text(thread["site"])))));
    return calls;
}

Section rates(Run& run, const ByRank& now, ByRank& before, std::size_t most_rows) {
    const Sheet& ranks = *run.table("run.ranks");
    const auto timed = coverage::ranks_with(run, "timing.calls");
    auto calls = current_calls(run);
    const auto callers = coverage::callers(run);
    Section section{wording::count(ranks.rows.size(), "rank") +
                    (before.empty() ? ", since MPI started" : ", since the last view")};
    section.sheet.fields = {{"rank", Type::integer},
                            {"state"},
                            {"in MPI", Type::real, Rule::max, "percent"},
                            {"calls/s", Type::integer},
                            {"sent/s", Type::real, Rule::sum, "bytes"},
                            {"received/s", Type::real, Rule::sum, "bytes"},
                            {"now in"}};
    for (const auto& row : ranks.rows) {
        const Progress &to = now.at(integer(row[0])), &from = before[integer(row[0])];
        const auto rate = [&](double Progress::* figure) {
            return std::max(0.0, (to.*figure - from.*figure) / (to.at - from.at));
        };
        const double threads = callers.at(integer(row[0]));
        auto& cells = section.sheet.rows.emplace_back(Sheet::Row{row[0], row[ranks.at("state")]});
        if (timed.contains(integer(row[0])) && to.at > from.at)
            cells.insert(cells.end(), {std::min(100.0, 100 * rate(&Progress::seconds) / threads),
                                       std::int64_t{std::llround(rate(&Progress::calls))},
                                       rate(&Progress::sent), rate(&Progress::received)});
        cells.resize(section.sheet.fields.size() - 1);
        cells.push_back(calls[integer(row[0])]);
    }
    if (auto& rows = section.sheet.rows; rows.size() > most_rows) {
        section.title += fmt::format("; the {} that are least in MPI", most_rows);
        std::ranges::stable_sort(rows, [](const auto& a, const auto& b) { return a[2] < b[2]; });
        rows.resize(most_rows);
    }
    return section;
}

/// A rank on another host that has gone quiet may come back.
bool may_be_running(Run& run, const store::Directory& directory) {
    const auto ranks = run.records("run.ranks");
    return std::ranges::any_of(ranks, [&](const Record& rank) {
        return text(rank["state"]) == "running" ||
               (text(rank["state"]) == "unknown" && !directory.ended());
    });
}

std::size_t rows_on_screen() {
    constexpr std::size_t for_the_rest = 14, fewest = 4;
    winsize size{};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row == 0)
        return std::numeric_limits<std::size_t>::max();
    return std::max<std::size_t>(size.ws_row, for_the_rest + fewest) - for_the_rest;
}

} // namespace

int top(const TopOptions& options) {
    const auto interval = std::get<std::chrono::nanoseconds>(parse_option(
        "--interval", {.type = Parameter::Type::duration, .minimum = "100ms", .maximum = "24h"},
        options.interval));
    auto configuration = options.settings.configure_reading();
    const auto format = selected_format(configuration);
    const store::Directory directory(options.directory);
    ByRank before;
    for (int views = 0;; std::this_thread::sleep_for(interval)) {
        Reader reader(configuration, directory);
        if (reader.run().empty()) {
            if (directory.ended() || !directory.notes().empty() ||
                !directory.further_jobs().empty() || ++views == options.count)
                throw std::runtime_error(options.directory + " holds no records");
            say("waiting for the job to start MPI");
            continue;
        }
        if (reader.run().origin() != Run::Origin::job) { // Nothing in it is running.
            format->write_report(std::cout, reader.run(), reader.summary());
            return 0;
        }
        const ByRank now = progress_of(reader.run());
        std::vector<Section> view = reader.sections_of("hang");
        view.push_back(rates(reader.run(), now, before, rows_on_screen()));
        before = now;

        std::ostringstream page;
        format->write_report(page, reader.run(), view);
        constexpr std::string_view clear_screen = "\x1b[H\x1b[2J";
        std::cout << (isatty(STDOUT_FILENO) != 0 ? clear_screen : "") << page.view() << '\n'
                  << std::flush;
        if (++views == options.count || !may_be_running(reader.run(), directory) || !std::cout)
            return 0;
    }
}

} // namespace mpitap::cli
