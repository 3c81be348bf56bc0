#include "framework/store/read/log/clock_file.hpp"

#include "framework/store/files.hpp"

#include <nlohmann/json.hpp>

#include <set>

namespace mpitap::store {

using nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostClock, host, at, offset, drift, round_trip)

std::vector<HostClock> read_clock_file(const std::filesystem::path& path) {
    constexpr double most_drift = 0.02, most_seconds = 1e10;
    const auto refusal = [&](const std::string& cause) {
        return std::runtime_error(path.string() + " is not a file of 'mpitap clocksync': " + cause);
    };
    try {
        auto clocks = json::parse(read_all(path)).at("clocks").get<std::vector<HostClock>>();
        std::set<std::string_view> hosts;
        for (const HostClock& clock : clocks) {
            if (!hosts.insert(clock.host).second)
                throw refusal("it has two clocks for " + clock.host);
            if (std::abs(clock.drift) > most_drift ||
                std::max(std::abs(clock.offset), std::abs(clock.at)) > most_seconds)
                throw refusal("no clock has the figures of " + clock.host + "; all are in seconds");
        }
        return clocks;
    } catch (const json::exception& error) {
        throw refusal(error.what());
    }
}

std::string clock_file_text(const std::vector<HostClock>& clocks) {
    return json{{"clocks", clocks}}.dump(1, ' ', false, json::error_handler_t::replace) + "\n";
}

} // namespace mpitap::store
