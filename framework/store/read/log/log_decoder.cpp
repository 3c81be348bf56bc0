#include "framework/store/read/log/log_decoder.hpp"

#include "framework/store/read/rank_file.hpp"

namespace mpitap::store {
namespace {

using log::Detail;
using log::Mark;
using Type = trace::Event::Type;

/// A call from a callback ends, and so is logged, before the call around it.
constexpr std::size_t held_for_outer_calls = 64;

/// A damaged log may hold any numbers.
std::int64_t plus(std::int64_t a, std::int64_t b) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

} // namespace

void LogDecoder::take(const log::Block& block) {
    if (block.sequence != block_.sequence) {
        if (block.first_event != next_event_)
            lose(plus(block.first_event, -next_event_));
        at_ = block_.bytes.data();
        state_ = {};
    }
    block_ = block;
    next_event_ = plus(block.first_event, block.events());
}

void LogDecoder::lose(std::int64_t count) {
    details_.clear();
    if (setup_.calls)
        gaps_.push_back(
            {.type = Type::loss, .stream = setup_.stream, .began = latest_, .count = count});
}

void LogDecoder::finish(std::int64_t all_events, std::int64_t end) {
    if (all_events > next_event_)
        lose(all_events - next_event_);
    add_gaps(std::max(end, latest_));
}

void LogDecoder::add_unfinished(const Event& call) {
    auto place = events.end();
    while (place != events.begin() && place[-1].began > call.began)
        --place;
    if (place == events.begin() || place[-1].began != call.began)
        events.insert(place, call);
}

void LogDecoder::add_gaps(std::int64_t until) {
    for (Event& gap : gaps_)
        events.emplace_back(gap).ended = until;
    gaps_.clear();
    polls_in_run_ = 0;
}

std::size_t LogDecoder::settled() const {
    const std::size_t held = setup_.calls ? std::max(held_for_outer_calls, polls_in_run_) : 0;
    std::size_t count = events.size() - std::min(events.size(), held);
    while (count > 0 && count < events.size() && events[count].is_detail())
        --count;
    return count;
}

void LogDecoder::drop(std::size_t count) {
    events.erase(events.begin(), events.begin() + static_cast<std::ptrdiff_t>(count));
    polls_in_run_ = std::min(polls_in_run_, events.size());
    if (events.empty())
        rows_.clear();
}

std::string_view LogDecoder::row_of(const Event& note) const {
    return std::string_view(rows_).substr(static_cast<std::size_t>(note.request),
                                          static_cast<std::size_t>(note.bytes));
}

inline std::uint64_t LogDecoder::take_unsigned() {
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        number |= std::uint64_t{*at_ & 0x7fU} << shift;
        if (*at_++ < 0x80)
            break;
    }
    return number;
}

inline std::int64_t LogDecoder::take_signed() {
    const std::uint64_t number = take_unsigned();
    return static_cast<std::int64_t>(number >> 1 ^ -(number & 1));
}

inline const LogDecoder::Site& LogDecoder::site(std::uint64_t number) {
    constexpr std::uint64_t most_sites = 1 << 22;
    number = std::min(number, most_sites);
    if (number >= sites_.size())
        sites_.resize(number + 1);
    if (!sites_[number].known) [[unlikely]]
        sites_[number] = setup_.find_site(static_cast<std::uint32_t>(number));
    return sites_[number];
}

inline void LogDecoder::merge_polls() {
    Event& polls = events.back();
    polls.type = Type::polls;
    for (Event& earlier : std::span(events).last(polls_in_run_ + 1).first(polls_in_run_))
        if (earlier.place == polls.place && earlier.type == Type::polls) {
            earlier.ended = polls.ended;
            earlier.count += polls.count;
            earlier.inside = plus(earlier.inside, polls.inside);
            return events.pop_back();
        }
    ++polls_in_run_;
}

inline void LogDecoder::add_call(std::uint64_t site_number, std::int64_t gap, std::int64_t ticks) {
    const std::int64_t began = plus(state_.call_ended, gap);
    const std::int64_t ended = state_.call_ended = plus(began, ticks);
    if (!setup_.calls)
        return;
    if (!gaps_.empty()) [[unlikely]]
        add_gaps(began);
    const Site& at = site(site_number);
    const bool encloses = began < std::exchange(latest_, ended);
    const bool in_vain = at.polls && details_.empty() && !encloses;
    const auto before = std::ssize(events);
    Event& call = events.emplace_back();
    call.stream = setup_.stream;
    call.place = at.place;
    call.began = began;
    call.ended = std::max(began, ended);
    call.count = 1;
    if (in_vain) {
        call.inside = std::max<std::int64_t>(ticks, 0);
        return merge_polls();
    }
    polls_in_run_ = 0;
    for (const Event& detail : details_) {
        Event& copy = events.emplace_back(detail);
        copy.place = at.place;
        copy.began = began;
        copy.ended = std::max(began, ended);
    }
    details_.clear();
    if (encloses) [[unlikely]] {
        auto inner = events.begin() + before;
        while (inner != events.begin() && inner[-1].began > began)
            --inner;
        std::rotate(inner, events.begin() + before, events.end());
    }
}

std::int64_t LogDecoder::decode_communicator() {
    const unsigned byte = *at_++;
    Slot& slot = state_.slots[byte % log::communicator_slots];
    if ((byte & log::new_slot) != 0) {
        slot = {take_signed(), static_cast<std::int32_t>(take_signed())};
        setup_.name_communicator(slot.identity, Label{static_cast<std::uint32_t>(take_unsigned())});
    }
    return slot.identity;
}

inline void LogDecoder::decode_detail(unsigned head) {
    const auto kind = static_cast<Detail>(head >> 4);
    log::Fields& fields = state_.last[head >> 4];
    for (unsigned changed = head & 15; changed != 0; changed &= changed - 1) {
        const auto i = static_cast<std::size_t>(std::countr_zero(changed));
        fields[i] = i == 0 && log::names_communicator(kind) ? decode_communicator()
                                                            : plus(fields[i], take_signed());
    }
    if (!setup_.calls)
        return;
    // In the order of Detail.
    static constexpr std::array types{
        Type::call,       Type::send,   Type::post,        Type::receive, Type::found,
        Type::collective, Type::access, Type::synchronize, Type::end,     Type::end};
    Event& event = details_.emplace_back();
    event.type = types[head >> 4];
    event.stream = setup_.stream;
    event.communicator = fields[0];
    event.peer = static_cast<std::int32_t>(fields[1]);
    event.tag = static_cast<std::int32_t>(fields[2]);
    event.bytes = fields[3];
    switch (kind) {
    case Detail::post:
        event.partitioned = std::exchange(event.bytes, 0) != 0;
        event.request = state_.next_request++;
        break;
    case Detail::meet: {
        const std::int32_t members =
            state_.slots[static_cast<std::uint64_t>(fields[0]) % log::communicator_slots].members;
        event.peer = event.tag = unknown32;
        event.bytes = plus(event.bytes_sent = fields[2], fields[3]);
        event.two_groups = members < 0;
        event.members = members < 0 ? ~members : members;
        event.count = state_.meeting = plus(state_.meeting, fields[1]);
        break;
    }
    case Detail::access:
        event.bytes = plus(event.bytes_sent = fields[2], fields[3]);
        event.tag = unknown32;
        break;
    case Detail::completed:
        event.peer = event.tag = unknown32;
        [[fallthrough]];
    case Detail::arrived:
        event.request = state_.ended_request =
            plus(state_.ended_request, std::exchange(event.communicator, 0));
        break;
    default:
        break;
    }
}

void LogDecoder::begin_request(Mark mark) {
    const std::int64_t request = state_.next_request++;
    const Type owner = mark == Mark::begin_other ? Type::collective : Type::send;
    if (!details_.empty() && details_.back().type == owner && details_.back().request == 0) {
        details_.back().request = request;
        details_.back().partitioned = mark == Mark::begin_partitioned;
    } else if (setup_.calls) {
        details_.push_back({.type = Type::start, .stream = setup_.stream, .request = request});
    }
}

void LogDecoder::decode_note() {
    const auto type = static_cast<std::int64_t>(take_unsigned());
    const std::int64_t at = state_.noted = plus(state_.noted, take_signed());
    const unsigned size = *at_++;
    if (setup_.notes) {
        polls_in_run_ = 0;
        events.push_back({.type = Type::note,
                          .stream = setup_.stream,
                          .began = at,
                          .ended = at,
                          .request = std::ssize(rows_),
                          .bytes = size,
                          .count = type});
        rows_.append(reinterpret_cast<const char*>(at_), size);
    }
    at_ += size;
}

bool LogDecoder::decode_mark(Mark mark) {
    switch (mark) {
    case Mark::call: {
        const std::uint64_t number = take_unsigned();
        const std::int64_t gap = take_signed();
        add_call(number, gap, take_signed());
        return true;
    }
    case Mark::polls: {
        const std::uint64_t number = take_unsigned();
        const auto polls = load<log::Polls>(reinterpret_cast<const char*>(at_));
        at_ += sizeof polls;
        if (setup_.calls) {
            events.push_back({.stream = setup_.stream,
                              .place = site(number).place,
                              .began = plus(state_.call_ended, polls.began),
                              .ended = plus(state_.call_ended, polls.ended),
                              .count = polls.count,
                              .inside = polls.inside});
            merge_polls();
        }
        return true;
    }
    case Mark::note:
        decode_note();
        return true;
    case Mark::flush: {
        const std::int64_t at = state_.noted = plus(state_.noted, take_signed());
        const Event flush{.type = Type::flush,
                          .stream = setup_.stream,
                          .began = at,
                          .ended = plus(at, take_signed())};
        if (setup_.flushes) {
            events.push_back(flush);
            polls_in_run_ += polls_in_run_ > 0 ? 1 : 0;
        }
        return true;
    }
    case Mark::pause:
        state_.noted = plus(state_.noted, take_signed());
        if (setup_.calls)
            gaps_.push_back({.type = Type::pause, .stream = setup_.stream, .began = state_.noted});
        return true;
    case Mark::renumber:
        state_.next_request = take_signed() & std::numeric_limits<std::int64_t>::max() >> 1;
        return true;
    case Mark::begin_send:
    case Mark::begin_partitioned:
    case Mark::begin_other:
        begin_request(mark);
        return true;
    }
    return false;
}

bool LogDecoder::decode(std::size_t enough) {
    const unsigned char* const end =
        block_.bytes.data() + std::min(block_.used(), block_.bytes.size());
    while (at_ < end && events.size() < enough) {
        const unsigned head = *at_++;
        if (head >= log::short_call >> 8) {
            const auto times =
                load<std::array<std::uint16_t, 2>>(reinterpret_cast<const char*>(at_ + 1));
            const unsigned number = (head << 8 | *at_) - log::short_call;
            at_ += 1 + sizeof times;
            add_call(number, times[0], times[1]);
        } else if (head >> 4 != 0 && head >> 4 < static_cast<unsigned>(Detail::count)) {
            decode_detail(head);
        } else if (!decode_mark(static_cast<Mark>(head))) {
            at_ = end;
            lose(0); // Damaged, so how many is not known.
        }
    }
    return at_ < end;
}

} // namespace mpitap::store
