#include "communicators.hpp"

#include <mpitap/wording.hpp>

#include <fmt/format.h>

#include <sstream>

namespace mpitap::hang {
namespace {

constexpr std::size_t most_members = 1 << 24;

std::string_view base_name(std::string_view function) {
    return function.substr(0, function.size() - (function.ends_with("_c") ? 2 : 0));
}

/// Whether a rank can leave only after every member has entered.
bool synchronizes(std::string_view function) {
    for (const char* part : {"arrier", "_All", "_Iall", "educe_scatter", "_Comm_", "_create"})
        if (function.contains(part))
            return true;
    return false;
}

std::string_view peers_of(const Record& comm) {
    return text(known(comm["remote_members"]) ? comm["remote_members"] : comm["members"]);
}

} // namespace

Communicators::Communicators(Run& run) {
    for (const Record& comm : run.records("run.communicators")) {
        // A window may have the handle of a communicator that was freed.
        if (const auto [known, added] = by_handle_.try_emplace({comm.rank(), comm["handle"]}, comm);
            !added && comm["freed"] == Value(false))
            known->second = comm;
        progress_[{comm["identity"], comm.rank()}] = {integer(comm["collectives"]),
                                                      base_name(text(comm["function"]))};
    }
}

const Record* Communicators::find(std::int64_t rank, const Value& handle) const {
    const auto found = by_handle_.find({rank, handle});
    return found != by_handle_.end() ? &found->second : nullptr;
}

const std::vector<std::int64_t>& Communicators::members(std::string_view runs) {
    const auto [entry, added] = members_.try_emplace(runs);
    std::istringstream input{std::string(added ? runs : "")};
    char colon = 0;
    for (std::int32_t first = 0, count = 0, stride = 0;
         input >> first >> colon >> count >> colon >> stride;)
        for (std::int64_t i = 0; i < count && entry->second.size() < most_members; ++i)
            entry->second.push_back(first + i * stride);
    return entry->second;
}

void Communicators::enter(std::int64_t rank, const Value& handle, std::string_view function) {
    if (const Record* comm = find(rank, handle))
        progress_[{(*comm)["identity"], rank}] = {integer((*comm)["collectives"]) + 1,
                                                  base_name(function),
                                                  base_name(text((*comm)["function"]))};
}

std::optional<Operation> Communicators::point_to_point(Operation::Kind kind, std::int64_t rank,
                                                       const Value& handle, const Value& peer,
                                                       const Value& tag) {
    const Record* found = find(rank, handle);
    if (found == nullptr || !known(peer))
        return Operation{};
    const Record& comm = *found;
    Operation operation{.kind = kind,
                        .from_anyone = peer == comm["any_source"],
                        .identity = comm["identity"],
                        .communicator = comm["communicator"],
                        .tag = integer(tag) >= 0 ? std::optional(integer(tag)) : std::nullopt};
    const auto& peers = members(peers_of(comm));
    if (operation.from_anyone) {
        auto& all = everyone_[peers_of(comm)];
        operation.peers = all ? all : all = std::make_shared<Ranks>(std::from_range, peers);
    } else if (integer(peer) < 0) {
        return std::nullopt;
    } else if (integer(peer) < std::ssize(peers)) {
        operation.peers =
            std::make_shared<Ranks>(Ranks{peers[static_cast<std::size_t>(integer(peer))]});
    } else {
        return Operation{};
    }
    return operation;
}

Communicators::Absent Communicators::find_absent(const Record& comm, std::string_view function,
                                                 std::int64_t number) {
    Ranks absent;
    std::map<std::string_view, Ranks> others;
    for (const char* group : {"members", "remote_members"})
        for (const std::int64_t member : members(text(comm[group]))) {
            const Progress& progress = progress_[{comm["identity"], member}];
            const std::string_view called = progress.entered == number       ? progress.latest
                                            : progress.entered == number + 1 ? progress.previous
                                                                             : "";
            const bool differs = !called.empty() && called != function;
            if (differs)
                others[called].insert(member);
            if (differs || progress.entered < number)
                absent.insert(member);
        }
    std::vector<std::string> parts;
    parts.reserve(others.size());
    for (const auto& [other, ranks] : others)
        parts.push_back(fmt::format("{} called {} instead", wording::ranks(ranks), other));
    return {std::make_shared<Ranks>(std::move(absent)), fmt::format("{}", fmt::join(parts, "; "))};
}

Operation Communicators::collective(std::int64_t rank, const Value& handle,
                                    std::string_view function, const Value& number) {
    const Record* found = find(rank, handle);
    if (found == nullptr)
        return {};
    const Record& comm = *found;
    // A request keeps only the low bits of its number.
    const std::int64_t done = integer(comm["collectives"]);
    const std::int64_t ordinal =
        known(number) ? done - static_cast<std::uint32_t>(done - integer(number)) : done + 1;
    Absent& absent = absent_[{comm["identity"], base_name(function), ordinal}];
    if (!absent.ranks)
        absent = find_absent(comm, base_name(function), ordinal);
    return {.kind = Operation::Kind::collective,
            .peers = absent.ranks,
            .needs_all = synchronizes(function),
            .identity = comm["identity"],
            .communicator = comm["communicator"],
            .mismatch = absent.mismatch,
            .matched = absent.ranks->empty(),
            .surely_pending = synchronizes(function) && !absent.ranks->empty()};
}

} // namespace mpitap::hang
