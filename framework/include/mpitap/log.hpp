/// @file
/// A thread's event log, as other modules see it.
#pragma once

#include <mpitap/table.hpp>

namespace mpitap {

namespace log {
struct Block;
}

/// From Host::declare_note().
enum class NoteType : std::uint32_t {};

/// How a timeline shows a note. The letters are part of the run format.
enum class NoteShape : char {
    instant = 'i',
    level = 'l', ///< Its first column is a value that holds until the next.
    begin = 'b', ///< Lasts until the thread's next `end` of the same name.
    end = 'e',
};

/// Only its own thread may call it.
class Log {
public:
    static constexpr std::size_t largest_note = 255;

    virtual ~Log() = default;

    /// Puts something on the timeline beside the MPI calls. `at` is in ticks.
    template <class Row>
    void note(NoteType type, std::int64_t at, Row row) {
        static_assert(std::is_trivially_copyable_v<Row> && sizeof row <= largest_note);
        clear_padding(row);
        add_note(type, at, &row, sizeof row);
    }
    /// The part of the row beyond `size` reads as zeros.
    virtual void add_note(NoteType type, std::int64_t at, const void* row, std::size_t size) = 0;

    // What mpitap/eventlog.h needs, for a program that drains its own log.

    /// Copies the first block that is still kept, from `sequence` on; false if there is none.
    /// Earlier blocks count as drained, so that their room can be reused.
    virtual bool drain(std::int64_t sequence, log::Block& into) = 0;
    /// False if `bytes` is outside the limits of module_eventlog_size.
    virtual bool resize(std::int64_t bytes) = 0;
    /// The events that were neither kept nor drained.
    virtual std::int64_t lost() const = 0;
};

} // namespace mpitap
