// mpitap clocksync
#include "framework/cli/command.hpp"
#include "framework/cli/output.hpp"
#include "framework/cli/own_job.hpp"
#include "framework/cli/reader.hpp"
#include "framework/store/process.hpp"

#include <climits>
#include <iostream>
#include <thread>

namespace mpitap::cli {
namespace {

using namespace std::chrono_literals;

/// A host's wall clock against its parent's, in seconds.
struct Measured {
    std::array<char, HOST_NAME_MAX + 1> host{};
    std::int32_t parent = -1; ///< Negative if it measured nothing.
    bool gave_up = false;
    double at = 0, offset = 0, drift = 0, round_trip = 0;
};

/// The least-squares line through the offsets.
void fit(const std::vector<Exchanged>& exchanges, Measured& into) {
    const std::int64_t start = exchanges.front().sent;
    const auto count = static_cast<double>(exchanges.size());
    double x = 0, y = 0, xx = 0, xy = 0;
    const auto ahead = [](const Exchanged& each) {
        return each.sent - each.peer_time + (each.returned - each.sent) / 2;
    };
    into.round_trip = std::numeric_limits<double>::max();
    for (const Exchanged& each : exchanges) {
        const double time = static_cast<double>(each.sent - start) / 1e9;
        const double change = static_cast<double>(ahead(each) - ahead(exchanges.front())) / 1e9;
        x += time / count, y += change / count, xx += time * time / count,
            xy += time * change / count;
        into.round_trip =
            std::min(into.round_trip, static_cast<double>(each.returned - each.sent) / 1e9);
    }
    into.parent = exchanges.front().peer;
    into.at = static_cast<double>(start) / 1e9 + x;
    into.offset = static_cast<double>(ahead(exchanges.front())) / 1e9 + y;
    into.drift = xx > x * x ? (xy - x * y) / (xx - x * x) : 0;
}

Measured measure(mpi::Standalone& job, std::chrono::nanoseconds duration) {
    constexpr int rounds = 11, exchanges_in_round = 50;
    Measured own;
    store::host_name().copy(own.host.data(), own.host.size() - 1);
    const auto tree = job.join_clock_tree(own.host.data());
    std::vector<Exchanged> exchanges;
    for (std::int64_t round = 0, no_plan = 0; round < rounds; ++round) {
        if (round > 0)
            std::this_thread::sleep_for(duration / (rounds - 1));
        if (const auto quickest = tree->measure(
                round, [] { return store::nanoseconds(CLOCK_REALTIME); }, exchanges_in_round, 30s,
                no_plan))
            exchanges.push_back(*quickest);
    }
    own.gave_up = tree->gave_up();
    if (!exchanges.empty())
        fit(exchanges, own);
    return own;
}

/// Against rank 0's host. A parent always has a lower rank than its children.
std::vector<store::HostClock> compose(std::vector<Measured> ranks) {
    std::vector<store::HostClock> clocks;
    ranks.front().at = static_cast<double>(store::nanoseconds(CLOCK_REALTIME)) / 1e9;
    for (Measured& own : ranks) {
        if (own.gave_up)
            throw std::runtime_error(std::string(own.host.data()) +
                                     " had no answer from another host");
        if (own.parent >= 0) {
            const Measured& parent = ranks.at(static_cast<std::size_t>(own.parent));
            own.offset += parent.offset + parent.drift * (own.at - own.offset - parent.at);
            own.drift += parent.drift;
        }
        if (own.parent >= 0 || clocks.empty())
            clocks.push_back({own.host.data(), own.at, own.offset, own.drift, own.round_trip});
    }
    return clocks;
}

Sheet sheet_of(const std::vector<store::HostClock>& clocks) {
    using enum Field::Type;
    Sheet sheet{.fields = {{"host"},
                           {"offset", real, Rule::max, "seconds"},
                           {"drift_ppm", real},
                           {"round_trip", real, Rule::max, "seconds"}}};
    for (const auto& clock : clocks)
        sheet.rows.push_back({clock.host, clock.offset, clock.drift * 1e6,
                              &clock != clocks.data() ? Value(clock.round_trip) : Value()});
    return sheet;
}

} // namespace

int clocksync(const ClocksyncOptions& options) {
    const auto duration = std::get<std::chrono::nanoseconds>(parse_option(
        "--duration", {.type = Parameter::Type::duration, .minimum = "10ms", .maximum = "24h"},
        options.duration));
    auto configuration = options.settings.configure_reading();
    const auto format = selected_format(configuration);
    std::vector<char> gathered;
    {
        const auto job = start_mpi(options.library);
        const Measured own = measure(*job, duration);
        gathered = job->gather({reinterpret_cast<const char*>(&own), sizeof own});
    }
    if (gathered.empty())
        return 0;
    std::vector<Measured> ranks(gathered.size() / sizeof(Measured));
    std::memcpy(ranks.data(), gathered.data(), gathered.size());
    const auto clocks = compose(ranks);
    format->write_table(std::cout, sheet_of(clocks), {});
    if (clocks.size() == 1)
        say("there is only one host; to compare several, run this under mpiexec with a rank on "
            "each");
    if (!options.output.empty()) {
        Output output(options.output, store::Directory(""));
        output.stream() << store::clock_file_text(clocks);
        output.finish();
    }
    return 0;
}

} // namespace mpitap::cli
