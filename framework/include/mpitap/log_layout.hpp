/// @file
/// The bytes of an event log, for its writer and its reader. docs/run-directory.md describes them.
#pragma once

#include <mpitap/module.hpp>

#include <string>

namespace mpitap::log {

/// Decodes by itself, so that any others may be lost. A row of eventlog.blocks, until it is flushed
/// to its thread's side file.
struct Block {
    /// The parts of `fill`, which is one word so that a record appears with a single store.
    static constexpr std::uint32_t one_event = 1 << 16;

    /// How many of `bytes` hold records.
    std::size_t used() const { return fill % one_event; }
    /// How many events those stand for.
    std::int64_t events() const { return fill / one_event; }

    std::uint32_t fill = 0;
    std::int32_t thread = 0;
    std::int64_t sequence = 0;    ///< Among its thread's blocks.
    std::int64_t first_event = 0; ///< How many events those before it had.
    bool kept = true;             ///< False if its events are only being counted.
    std::array<unsigned char, 4063> bytes{};
};

/// A row of eventlog.threads.
struct ThreadRow {
    std::int32_t thread = 0;
    Text clock_domain{};
    bool filtered = false;
    std::int64_t drained = 0;
    std::int64_t flushes = 0;
    Duration flush_seconds{};
};

/// A row of eventlog.sites.
struct SiteRow {
    std::int32_t thread = 0;
    std::int32_t number = 0;
    SiteId site{};
    Kind kind{};
    bool polls = false;
};

/// A row of eventlog.overtaking.
struct OvertakingRow {
    std::int64_t identity = 0;
    Instant from{};
};

/// Where a thread's blocks are flushed to, for Host::side_file().
inline std::string side_file_name(std::int32_t thread) {
    return "thread-" + std::to_string(thread) + ".log";
}

/// The commonest record is a call in six bytes: this mark and the site's number, high byte first;
/// then 16 bits each for the ticks since the last call ended and the ticks that this one took.
inline constexpr unsigned short_call = 0xc000;
inline constexpr unsigned short_call_sites = 0x4000;

/// What a call did precedes the call's own record. A detail's first byte has its kind in the high
/// half, and in the low a bit for each of its four fields that differs from the last of that kind.
/// Those follow as signed differences; but a communicator is a slot's number, with `new_slot` and
/// then its identity, members and label if the slot held another. An intercommunicator's members
/// have their bits inverted.
enum class Detail : std::uint8_t {
    none,        ///< The byte is a Mark.
    send,        ///< communicator, peer, tag, bytes
    post,        ///< communicator, peer, tag, 1 if partitioned; begins the next request
    receive,     ///< communicator, peer, tag, bytes
    found,       ///< communicator, peer, tag, bytes
    meet,        ///< communicator, step from the last number, bytes sent, bytes received
    access,      ///< window, target, bytes sent, bytes received
    synchronize, ///< window, target, Synchronize::Step, 0
    arrived,     ///< step from the last request that ended, peer, tag, bytes
    completed,   ///< step from the last request that ended, 0, 0, 0
    count,
};
using Fields = std::array<std::int64_t, 4>;
inline constexpr unsigned communicator_slots = 32;
inline constexpr unsigned new_slot = 0x80;

/// Whether its first field is a communicator's or window's slot.
constexpr bool names_communicator(Detail detail) {
    return detail < Detail::arrived;
}

/// Numbers are LEB128, with the sign in the lowest bit where they can be negative.
enum class Mark : std::uint8_t {
    call,              ///< site, signed ticks since the last call ended, signed ticks taken
    polls,             ///< site, then a Polls
    note,              ///< type, signed ticks since the last note, size, row
    flush,             ///< signed ticks since the last note, signed ticks taken
    pause,             ///< signed ticks since the last note: calls go unseen from here
    renumber,          ///< the next request
    begin_send,        ///< The next request belongs to the send before.
    begin_partitioned, ///< The same, for a partitioned send.
    begin_other,       ///< The next request is of another kind.
};

/// Further polls in vain at one site, kept up to date in place. Times are in ticks.
struct Polls {
    std::uint32_t count;
    std::uint32_t inside;
    std::uint32_t began; ///< From the end of the last call that has a record of its own.
    std::uint32_t ended; ///< The same.
};

} // namespace mpitap::log
