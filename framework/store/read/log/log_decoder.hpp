// From one thread's blocks to events, with times still in ticks.
#pragma once

#include <mpitap/log_layout.hpp>
#include <mpitap/trace.hpp>

namespace mpitap::store {

class LogDecoder {
public:
    struct Site {
        std::uint32_t place = 0;
        bool polls = false;
        bool known = false;
    };

    struct Setup {
        std::int32_t stream = 0;
        std::int64_t start = 0; ///< When the rank began.
        bool calls = true;      ///< With their details, losses and pauses.
        bool notes = true;
        bool flushes = true;
        std::function<Site(std::uint32_t number)> find_site{};
        std::function<void(std::int64_t identity, Label label)> name_communicator = [](std::int64_t,
                                                                                       Label) {};
    };

    explicit LogDecoder(Setup setup) : setup_(std::move(setup)), latest_(setup_.start) {}

    /// Goes on with `block`, which may be the last one again with more in it.
    void take(const log::Block& block);
    /// Adds to `events` until it has `enough`. False if the block ran out first.
    bool decode(std::size_t enough);
    /// After the last block. `end` is when the rank was last seen.
    void finish(std::int64_t all_events, std::int64_t end);
    /// After that, unless the log has the call after all.
    void add_unfinished(const trace::Event& call);

    /// How many of `events` can no longer change or be overtaken, most likely.
    std::size_t settled() const;
    /// Removes the first `count` events.
    void drop(std::size_t count);

    std::int64_t sequence() const { return block_.sequence; }
    /// A note's `count` is its NoteType.
    std::string_view row_of(const trace::Event& note) const;

    std::vector<trace::Event> events;

private:
    using Event = trace::Event;

    struct Slot {
        std::int64_t identity = 0;
        std::int32_t members = 0;
    };
    /// As the writer's.
    struct State {
        std::int64_t call_ended = 0, next_request = 0, ended_request = 0, meeting = 0, noted = 0;
        std::array<log::Fields, static_cast<std::size_t>(log::Detail::count)> last{};
        std::array<Slot, log::communicator_slots> slots{};
    };

    std::uint64_t take_unsigned();
    std::int64_t take_signed();
    const Site& site(std::uint64_t number);
    bool decode_mark(log::Mark mark);
    void decode_detail(unsigned head);
    std::int64_t decode_communicator();
    void decode_note();
    void begin_request(log::Mark mark);
    void add_call(std::uint64_t site_number, std::int64_t gap, std::int64_t ticks);
    /// The last event is polls in vain, and joins those of its site in the same run.
    void merge_polls();
    void add_gaps(std::int64_t until);
    void lose(std::int64_t count);

    Setup setup_;
    std::vector<Site> sites_;
    log::Block block_{.sequence = -1};
    std::array<unsigned char, 512> slack_{}; ///< For a damaged record that runs past the block.
    const unsigned char* at_ = block_.bytes.data();
    State state_;
    std::int64_t next_event_ = 0;
    std::int64_t latest_;          ///< When the last call ended.
    std::vector<Event> details_;   ///< Of the call whose own record comes next.
    std::vector<Event> gaps_;      ///< Losses and pauses, which end with the next call.
    std::size_t polls_in_run_ = 0; ///< They are the last of `events`.
    std::string rows_;
};

} // namespace mpitap::store
