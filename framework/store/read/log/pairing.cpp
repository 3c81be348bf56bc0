#include "framework/store/read/log/pairing.hpp"

namespace mpitap::store {
namespace {

using Type = trace::Event::Type;

bool race(const trace::Step& a, const trace::Step& b) {
    return a && a.stream != b.stream && a.began < b.ended && b.began < a.ended;
}

} // namespace

Pairing::Pairing(std::span<const trace::Stream> streams, std::span<const trace::Place> places,
                 Overtaking overtaking, trace::Listener& listener)
    : streams_(streams), places_(places), overtaking_(std::move(overtaking)), listener_(listener),
      ranks_(static_cast<std::size_t>(streams.back().rank) + 1) {
    for (const trace::Stream& stream : streams) {
        ++rank(stream.rank).threads;
        rank(stream.rank).filtered |= stream.filtered;
    }
}

inline bool Pairing::is_matched(std::int32_t number) const {
    const auto index = static_cast<std::size_t>(number);
    return index < ranks_.size() && ranks_[index].threads > 0 && !ranks_[index].filtered;
}

inline std::int32_t Pairing::rank_of(const Event& event) const {
    return streams_[static_cast<std::size_t>(event.stream)].rank;
}

void Pairing::see(const Event& event, const Step& call) {
    now_ = event.began;
    while (!put_off_.empty() && put_off_.top().first <= now_) [[unlikely]] {
        Channel& due = *put_off_.top().second;
        put_off_.pop();
        due.put_off = false;
        pair_up(due);
    }
    switch (event.type) {
    case Type::send:
        return add_send(event, call);
    case Type::post:
    case Type::receive:
        return add_receive(event, call);
    case Type::end:
        return end_request(event, call);
    case Type::found:
        return add_probe(event, call);
    case Type::call:
        if (places_[event.place].function == "MPI_Cancel") [[unlikely]]
            rank(rank_of(event)).last_cancel = event.began;
        return;
    case Type::loss:
    case Type::pause:
        return go_blind(event);
    default:
        return;
    }
}

Pairing::Channel& Pairing::channel(const Envelope& envelope) {
    if (const auto found = channels_.find(envelope); found != channels_.end()) [[likely]]
        return *found->second;
    return *(channels_[envelope] = std::make_unique<Channel>(Channel{envelope}));
}

/// A program may use a new tag or communicator for every message.
inline void Pairing::forget_idle_channels() {
    constexpr std::size_t few = 4096;
    if (channels_.size() < 2 * channels_before_sweep_ + few) [[likely]]
        return;
    for (auto next = channels_.begin(); next != channels_.end();) {
        const Channel& each = *next->second;
        const bool idle = each.sends.waiting.empty() && each.receives.waiting.empty() &&
                          each.reserved == 0 && each.probe.ended < now_ && !each.stalled &&
                          !each.put_off;
        next = idle ? channels_.erase(next) : std::next(next);
    }
    channels_before_sweep_ = channels_.size();
}

Pairing::Halves::iterator Pairing::add(Channel& channel, Side& side, const Event& event,
                                       const Step& call) {
    if (spare_.empty())
        spare_.emplace_back();
    const auto half = spare_.begin();
    side.waiting.splice(side.waiting.end(), spare_, half);
    const std::int32_t own = rank_of(event);
    // One by one, as clearing all of it first would take a quarter of the matching's time.
    half->first = half->last = call;
    half->last.stream = event.request == 0 ? call.stream : -1;
    half->channel = &channel;
    half->order = ++order_;
    half->request = event.request;
    half->bytes = event.bytes;
    half->doubt = rank(own).doubt;
    half->is_send = event.type == Type::send;
    half->partner.reset();
    // A damaged log may use a number twice.
    if (event.request != 0 && !open_.try_emplace({own, event.request}, half).second)
        half->request = 0;
    if (rank(own).threads > 1)
        note_races(side, half);
    return half;
}

void Pairing::note_races(Side& side, Halves::iterator half) {
    const auto doubt = [](Half& each) { each.doubt = std::max(each.doubt, Doubt::threads); };
    const auto compare = [&](Half& other) {
        if (race(other.first, half->first)) {
            doubt(other);
            doubt(*half);
        }
    };
    if (half != side.waiting.begin())
        compare(*std::prev(half));
    if (std::next(half) != side.waiting.end())
        compare(*std::next(half));
    if (race(side.longest, half->first))
        doubt(*half);
    if (half->first.ended > side.longest.ended || !side.longest)
        side.longest = half->first;
}

void Pairing::add_send(const Event& event, const Step& call) {
    const std::int32_t own = rank_of(event);
    if (!is_matched(own) || !is_matched(event.peer))
        return;
    forget_idle_channels();
    Channel& to = channel({event.communicator, own, event.peer, event.tag, event.partitioned});
    add(to, to.sends, event, call);
    if (to.probe && event.began <= to.probe.ended) [[unlikely]]
        listener_.on_probe(to.probe, call);
    pair_up(to);
}

void Pairing::add_receive(const Event& event, const Step& call) {
    const std::int32_t own = rank_of(event);
    if (!is_matched(own) || (event.peer != any_peer && !is_matched(event.peer)))
        return;
    forget_idle_channels();
    Channel& from = channel({event.communicator, event.peer, own, event.tag, event.partitioned});
    add(from, from.receives, event, call);
    if (event.peer == any_peer || event.tag == any_tag)
        ++rank(own).wildcards;
    else if (event.request == 0)
        pair_up(from);
}

/// It found the first message that no earlier receive takes.
void Pairing::add_probe(const Event& event, const Step& call) {
    const std::int32_t own = rank_of(event);
    if (!is_matched(own) || !is_matched(event.peer))
        return;
    Channel& from = channel({event.communicator, event.peer, own, event.tag, false});
    const Halves& sends = from.sends.waiting;
    if (const auto taken = std::ssize(from.receives.waiting); std::ssize(sends) > taken)
        listener_.on_probe(call, std::next(sends.begin(), taken)->first);
    else
        from.probe = call;
}

void Pairing::end_request(const Event& event, const Step& call) {
    const auto found = open_.find({rank_of(event), event.request});
    if (found == open_.end())
        return;
    const auto half = found->second;
    open_.erase(found);
    half->request = 0;
    const bool freed = places_[call.place].function == "MPI_Request_free";
    if (!freed)
        half->last = call;
    if (half->is_send)
        return end_send(half, event);
    if (half->partner)
        return emit_reserved(half);

    Channel& own = *half->channel;
    Rank& receiver = rank(own.envelope.receiver);
    // A receive is freed unfinished only to be rid of it, and the library does not say how it
    // ended.
    const bool given_up = freed && receiver.last_cancel > half->first.began;
    if (given_up && !own.sends.waiting.empty())
        receiver.doubt = Doubt::loss;
    if (own.envelope.sender == any_peer || own.envelope.tag == any_tag)
        return resolve_wildcard(half, given_up ? Event{.peer = no_peer} : event);
    half->bytes = event.bytes;
    if (event.peer == no_peer || given_up)
        discard(half);
    pair_up(own);
}

void Pairing::end_send(Halves::iterator send, const Event& event) {
    Channel& own = *send->channel;
    Rank& sender = rank(own.envelope.sender);
    if (send->partner || sender.last_cancel < send->first.began) [[likely]]
        return;
    if (event.peer == any_peer) { // It may have been cancelled, and any later pair be one off.
        sender.doubt = Doubt::loss;
        std::for_each(send, own.sends.waiting.end(), [](Half& each) { each.doubt = Doubt::loss; });
    }
    if (event.peer == no_peer)
        discard(send);
    pair_up(own);
}

inline void Pairing::discard(Halves::iterator half) {
    Channel& own = *half->channel;
    if (half->request != 0)
        open_.erase({half->is_send ? own.envelope.sender : own.envelope.receiver, half->request});
    spare_.splice(spare_.begin(), (half->is_send ? own.sends : own.receives).waiting, half);
}

void Pairing::resolve_wildcard(Halves::iterator half, const Event& event) {
    Envelope envelope = half->channel->envelope;
    Rank& own = rank(envelope.receiver);
    --own.wildcards;
    if (event.peer == any_peer) // It took some message, and we cannot know which.
        own.doubt = Doubt::loss;
    if (is_matched(event.peer) && event.tag != any_tag) {
        envelope.sender = event.peer;
        envelope.tag = event.tag;
        Channel& actual = channel(envelope);
        Halves& receives = actual.receives.waiting;
        auto place = receives.end();
        while (place != receives.begin() && std::prev(place)->order > half->order)
            --place;
        receives.splice(place, std::exchange(half->channel, &actual)->receives.waiting, half);
        half->bytes = event.bytes;
        if (own.threads > 1)
            note_races(actual.receives, half);
        pair_up(actual);
    } else {
        discard(half);
    }
    for (Channel* stalled : std::exchange(own.stalled, {})) {
        stalled->stalled = false;
        pair_up(*stalled);
    }
}

/// The ends of the rank's open wildcards may be missing, so those are given up: they would hold
/// back all that they could match.
void Pairing::go_blind(const Event& event) {
    Rank& own = rank(rank_of(event));
    own.doubt = Doubt::loss;
    own.blind_until = std::max(own.blind_until, event.ended);
    std::vector<std::int64_t> requests;
    for (const auto& [key, half] : open_)
        if (key.first == rank_of(event) && !half->is_send &&
            (half->channel->envelope.sender == any_peer || half->channel->envelope.tag == any_tag))
            requests.push_back(key.second);
    for (const std::int64_t request : requests)
        end_request({.stream = event.stream, .peer = no_peer, .request = request}, {});
}

inline bool Pairing::behind_wildcard(const Channel& channel, const Half& receive) {
    const Envelope& own = channel.envelope;
    if (rank(own.receiver).wildcards == 0 || own.partitioned) [[likely]]
        return false;
    for (const auto& [sender, tag] : {std::pair(any_peer, own.tag), std::pair(own.sender, any_tag),
                                      std::pair(any_peer, any_tag)})
        if (const auto found = channels_.find({own.communicator, sender, own.receiver, tag, false});
            found != channels_.end() && !found->second->receives.waiting.empty() &&
            found->second->receives.waiting.front().order < receive.order)
            return true;
    return false;
}

/// The first receive is open, but a later one has ended, so it too has had its message.
bool Pairing::can_be_passed(const Channel& channel) {
    const Halves& receives = channel.receives.waiting;
    return receives.back().request == 0 &&
           rank(channel.envelope.receiver).last_cancel < receives.front().first.began;
}

/// Another thread may yet begin a call that overlaps one of the first two.
inline bool Pairing::may_still_race(Channel& channel) {
    std::int64_t until = now_;
    if (rank(channel.envelope.sender).threads > 1)
        until = std::max(until, channel.sends.waiting.front().first.ended);
    if (rank(channel.envelope.receiver).threads > 1)
        until = std::max(until, channel.receives.waiting.front().first.ended);
    if (until > now_ && !std::exchange(channel.put_off, true))
        put_off_.emplace(until, &channel);
    return until > now_;
}

void Pairing::pair_up(Channel& channel) {
    Halves &sends = channel.sends.waiting, &receives = channel.receives.waiting;
    const Rank& sender = rank(channel.envelope.sender);
    Rank& receiver = rank(channel.envelope.receiver);
    for (;;) {
        Half* send = sends.empty() ? nullptr : &sends.front();
        Half* receive = receives.empty() ? nullptr : &receives.front();
        // Where calls are missing, what lies beside the gap is taken to have its partner in it.
        if (send != nullptr && send->first.began < receiver.blind_until &&
            (receive == nullptr || receive->doubt == Doubt::loss)) [[unlikely]] {
            send->doubt = Doubt::loss;
            emit(channel, true, false);
            continue;
        }
        if (receive == nullptr || (receive->request != 0 && !finishing_ && !can_be_passed(channel)))
            return;
        if (sender.doubt == Doubt::loss && receive->last &&
            (send == nullptr ? receive->last.ended < sender.blind_until
                             : send->doubt == Doubt::loss &&
                                   receive->last.ended < send->first.began)) [[unlikely]] {
            receive->doubt = Doubt::loss;
            emit(channel, false, true);
            continue;
        }
        if (send == nullptr)
            return;
        const bool may_be_cancelled = send->request != 0 && sender.last_cancel >= send->first.began;
        if (!finishing_ && (may_be_cancelled || may_still_race(channel)))
            return;
        if (behind_wildcard(channel, *receive)) {
            if (finishing_) { // That wildcard never ended.
                receive->doubt = Doubt::loss;
            } else {
                if (!std::exchange(channel.stalled, true))
                    receiver.stalled.push_back(&channel);
                return;
            }
        }
        if (receive->request != 0 && !finishing_)
            reserve(channel);
        else
            emit(channel, true, true);
    }
}

void Pairing::reserve(Channel& channel) {
    channel.receives.waiting.front().partner = channel.sends.waiting.begin();
    channel.sends.waiting.front().partner = channel.receives.waiting.begin();
    for (Side* side : {&channel.receives, &channel.sends})
        reserved_.splice(reserved_.end(), side->waiting, side->waiting.begin());
    ++channel.reserved;
}

void Pairing::emit_reserved(Halves::iterator receive) {
    Channel& own = *receive->channel;
    own.sends.waiting.splice(own.sends.waiting.begin(), reserved_, *receive->partner);
    own.receives.waiting.splice(own.receives.waiting.begin(), reserved_, receive);
    --own.reserved;
    emit(own, true, true);
}

void Pairing::emit(Channel& channel, bool with_send, bool with_receive) {
    const Envelope& envelope = channel.envelope;
    static const Half absent{};
    const Half& send = with_send ? channel.sends.waiting.front() : absent;
    const Half& receive = with_receive ? channel.receives.waiting.front() : absent;
    trace::Pair pair{envelope.communicator,
                     envelope.sender,
                     envelope.receiver,
                     envelope.tag,
                     std::max(send.doubt, receive.doubt),
                     with_send ? send.bytes : receive.bytes,
                     send.first,
                     send.last,
                     receive.first,
                     receive.last};
    if (with_receive)
        discard(channel.receives.waiting.begin());
    if (with_send)
        discard(channel.sends.waiting.begin());
    if (!overtaking_.empty() && pair.doubt == Doubt::none) [[unlikely]]
        if (const auto since = overtaking_.find(envelope.communicator);
            since != overtaking_.end() &&
            std::max(pair.sent.ended, std::max(pair.posted.ended, pair.received.ended)) >=
                since->second)
            pair.doubt = Doubt::overtaking;
    listener_.on_pair(pair);
}

void Pairing::finish() {
    finishing_ = true;
    while (!reserved_.empty())
        emit_reserved(reserved_.begin());
    std::vector<Channel*> all;
    for (const auto& [envelope, each] : channels_)
        if (envelope.sender != any_peer && envelope.tag != any_tag)
            all.push_back(each.get());
    for (Channel* each : all) {
        pair_up(*each);
        const Doubt doubt =
            std::max(rank(each->envelope.sender).doubt, rank(each->envelope.receiver).doubt);
        for (Side* side : {&each->sends, &each->receives})
            while (!side->waiting.empty()) {
                Half& lone = side->waiting.front();
                lone.doubt = std::max(lone.doubt, doubt);
                if (lone.is_send || lone.last)
                    emit(*each, lone.is_send, !lone.is_send);
                else
                    discard(side->waiting.begin());
            }
    }
}

} // namespace mpitap::store
