/// @file
/// A run's event logs, read as one timeline. Times are nanoseconds since the job's first event, on
/// one clock for all hosts. Nothing here holds more than a little of a log in memory.
#pragma once

#include <mpitap/module.hpp>
#include <mpitap/report.hpp>

namespace mpitap::trace {

/// One thread's log.
struct Stream {
    std::int32_t rank = 0;
    std::int32_t thread = 0;
    std::string_view host{};
    std::int64_t events = 0; ///< That were kept.
    std::int64_t lost = 0;
    bool filtered = false; ///< A filter left out calls that matching needs.
};

/// An MPI function and where it was called.
struct Place {
    std::string_view function{};
    std::string_view site{};
    Kind kind = Kind::local;
    bool polls = false; ///< It asks whether something has happened, and does not wait.
};

/// One entry of the timeline. Its Type says which members have a meaning.
struct Event {
    /// What happened.
    enum class Type : std::uint8_t {
        call,       ///< Its details follow it, with the same stream, place and times.
        polls,      ///< `count` calls in a row that found nothing, and took `inside` together.
        unfinished, ///< A call that had not returned by the rank's last sign of life.

        // The details of a call. A `request` of zero means that the call itself did it all.
        send,        ///< communicator, peer, tag, bytes, request
        post,        ///< A receive was started: communicator, peer, tag, request
        receive,     ///< A blocking receive: communicator, peer, tag, bytes
        found,       ///< A probe found a message: communicator, peer, tag, bytes
        collective,  ///< communicator, members, count (its number there), bytes, request
        access,      ///< communicator (the window), peer, bytes (both ways)
        synchronize, ///< communicator (the window), peer, step()
        start,       ///< Some other request was started: request
        /// A request ended. For a receive, what arrived: peer, tag and bytes, as in mpitap::End.
        end,

        note,  ///< See Cursor::describe().
        flush, ///< The thread stood still while its log was written out.
        loss,  ///< `count` events are missing before `began`.
        pause, ///< Recording was paused, so calls after this may be missing.
    };

    /// Whether it tells what the call before it did.
    bool is_detail() const { return type >= Type::send && type <= Type::end; }
    /// For Type::synchronize.
    Synchronize::Step step() const { return static_cast<Synchronize::Step>(tag); }

    Type type = Type::call;
    bool partitioned = false; ///< For a send or a post.
    bool two_groups = false;  ///< For a collective operation on an intercommunicator.
    std::int32_t stream = 0;
    std::uint32_t place = 0; ///< For a call and its details.
    std::int32_t peer = unknown32;
    std::int32_t tag = unknown32;
    std::int32_t members = 0;
    std::int64_t began = 0;
    std::int64_t ended = 0;
    std::int64_t communicator = 0; ///< An identity.
    std::int64_t request = 0;      ///< Unique within the rank.
    std::int64_t bytes = 0;
    std::int64_t bytes_sent = 0; ///< Of those, for a collective operation or an access.
    std::int64_t count = 0;
    std::int64_t inside = 0;
};

/// Its values in a table, in order.
constexpr std::string_view words_of(Event::Type /*tag*/) {
    return "call,polls,unfinished,send,post,receive,found,collective,access,synchronize,start,end,"
           "note,flush,loss,pause";
}

/// What a module or a probe put on the timeline.
struct Note {
    std::string_view name{};
    NoteShape shape = NoteShape::instant;
    std::vector<std::pair<Field, Value>> fields{};
    std::optional<std::string> message{}; ///< A probe event's text.
};

/// A call in which a thread did its part of something, or waited for another's.
struct Step {
    std::int32_t stream = -1; ///< Negative if it is not in the log.
    std::uint32_t place = 0;
    std::int64_t began = 0;
    std::int64_t ended = 0;
    /// For a call that ends a run of polls, these take in that run, and leave out any work that
    /// came between the two.
    std::int64_t waiting_since = 0;
    std::int64_t waiting_until = 0;

    /// Whether it is in the log.
    explicit operator bool() const { return stream >= 0; }
};

/// Why a pair may be wrong.
enum class Doubt : std::uint8_t { none, overtaking, threads, loss };
/// Its values in a table, in order.
constexpr std::string_view words_of(Doubt /*tag*/) {
    return ",overtaking is allowed,threads raced,calls are missing from the log";
}

/// A send and its receive. One that has no partner has no steps on the other side.
struct Pair {
    std::int64_t communicator = 0;
    std::int32_t sender = 0;
    std::int32_t receiver = 0;
    std::int32_t tag = 0;
    Doubt doubt = Doubt::none;
    std::int64_t bytes = 0;
    Step sent{};      ///< The call that handed it to the library.
    Step completed{}; ///< The call in which the send ended, if that was before the receive did.
    Step posted{};
    Step received{};
};

/// A collective operation whose members are all in the log.
struct Meeting {
    /// The calls in which one rank began and ended its part.
    struct Member {
        Step entered;
        Step left;
        std::int64_t bytes;
    };
    std::vector<Member> members{}; ///< In the order in which they entered.
    bool two_groups = false;
};

/// Is shown a run in the order of time.
class Listener {
public:
    virtual ~Listener() = default;
    /// `call` is the call that a detail belongs to, or that the event is.
    virtual void on_event(const Event& /*event*/, const Step& /*call*/) {}
    /// Some time after the events of both sides.
    virtual void on_pair(const Pair& /*pair*/) {}
    /// A probe has found the message of `send`.
    virtual void on_probe(const Step& /*probe*/, const Step& /*send*/) {}
    /// Some time after the events of all its members.
    virtual void on_meeting(const Meeting& /*meeting*/) {}
};

/// Part of a run.
struct Selection {
    /// Whether any of that time is between `from` and `to`.
    bool overlaps(std::int64_t began, std::int64_t ended) const {
        return began <= to && ended >= from;
    }

    std::int64_t from = std::numeric_limits<std::int64_t>::min();
    std::int64_t to = std::numeric_limits<std::int64_t>::max();
    RankSet ranks{};
};

/// Reads a Selection's events, one at a time.
class Cursor {
public:
    virtual ~Cursor() = default;
    /// In the order of `began`; null at the end. Valid until the next call.
    virtual const Event* next() = 0;
    /// For the event that next() gave last, if that is a note.
    virtual Note describe() = 0;
};

/// A run's logs, from Run::trace().
class Trace {
public:
    virtual ~Trace() = default;

    /// By rank and thread.
    virtual std::span<const Stream> streams() const = 0;
    /// What Event::place is an index into.
    virtual std::span<const Place> places() const = 0;
    /// When the last rank was last seen.
    virtual std::int64_t duration() = 0;
    /// For an identity that an event has had: its name, or where it was made.
    virtual std::string_view communicator_name(std::int64_t identity) = 0;

    /// The events that overlap the selection.
    virtual std::unique_ptr<Cursor> events(const Selection& selection) = 0;

    /// Every event but the notes, and every message between ranks whose logs can be matched.
    virtual void match(Listener& listener) = 0;

    /// Shows `listener` the next match() too, whoever asks for it, which saves it a pass.
    virtual void accompany(Listener& listener) = 0;
};

} // namespace mpitap::trace
