// Pairs sends with receives by MPI's rule: with one envelope, in the order in which they began.
#pragma once

#include <mpitap/trace.hpp>

#include <tsl/robin_map.h>

#include <list>
#include <queue>

namespace mpitap::store {

/// For the maps of the matching, whose keys have few bits that vary.
struct MixBits {
    std::size_t operator()(std::pair<std::int64_t, std::int64_t> key) const {
        const auto mix = [](std::uint64_t bits) {
            return (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
        };
        const std::uint64_t bits = mix(mix(static_cast<std::uint64_t>(key.first)) +
                                       static_cast<std::uint64_t>(key.second));
        return bits ^ bits >> 32;
    }
};

class Pairing {
public:
    /// By identity: since when a communicator allows overtaking.
    using Overtaking = tsl::robin_map<std::int64_t, std::int64_t>;

    Pairing(std::span<const trace::Stream> streams, std::span<const trace::Place> places,
            Overtaking overtaking, trace::Listener& listener);

    /// In the order of time.
    void see(const trace::Event& event, const trace::Step& call);
    void finish();

private:
    using Event = trace::Event;
    using Step = trace::Step;
    using Doubt = trace::Doubt;

    /// With wildcards, that of receives whose message is not known yet.
    struct Envelope {
        std::int64_t communicator;
        std::int32_t sender, receiver, tag;
        bool partitioned;

        bool operator==(const Envelope&) const = default;
    };
    struct HashEnvelope {
        std::size_t operator()(const Envelope& e) const {
            return MixBits{}({e.communicator ^ std::int64_t{e.tag} << 20,
                              std::int64_t{e.sender} << 32 ^ e.receiver});
        }
    };

    struct Channel;
    /// A send or a receive.
    struct Half {
        Step first, last;
        Channel* channel;
        std::int64_t order;
        std::int64_t request; ///< Zero once it has ended.
        std::int64_t bytes;
        Doubt doubt;
        bool is_send;
        /// Links an open receive that later ones have passed with its send. Both are in
        /// `reserved_`.
        std::optional<std::list<Half>::iterator> partner;
    };
    using Halves = std::list<Half>;

    struct Side {
        Halves waiting;
        Step longest{}; ///< Of all that it has had, the one that ended last.
    };
    struct Channel {
        Envelope envelope;
        Side sends{}, receives{};
        Step probe{}; ///< The last that found a message which was not sent when it began.
        std::int64_t reserved = 0;
        bool stalled = false;
        bool put_off = false;
    };

    struct Rank {
        int threads = 0;
        bool filtered = false;
        Doubt doubt = Doubt::none;
        std::int64_t blind_until = std::numeric_limits<std::int64_t>::min();
        std::int64_t last_cancel = std::numeric_limits<std::int64_t>::min();
        std::int64_t wildcards = 0;
        std::vector<Channel*> stalled{}; ///< By a wildcard that may have taken their message.
    };

    bool is_matched(std::int32_t rank) const;
    Rank& rank(std::int32_t number) { return ranks_[static_cast<std::size_t>(number)]; }
    std::int32_t rank_of(const Event& event) const;
    Channel& channel(const Envelope& envelope);
    void forget_idle_channels();

    void add_send(const Event& event, const Step& call);
    void add_receive(const Event& event, const Step& call);
    Halves::iterator add(Channel& channel, Side& side, const Event& event, const Step& call);
    void note_races(Side& side, Halves::iterator half);
    void add_probe(const Event& event, const Step& call);
    void end_request(const Event& event, const Step& call);
    void end_send(Halves::iterator send, const Event& event);
    void resolve_wildcard(Halves::iterator half, const Event& event);
    void go_blind(const Event& event);
    void discard(Halves::iterator half);

    bool behind_wildcard(const Channel& channel, const Half& receive);
    bool can_be_passed(const Channel& channel);
    bool may_still_race(Channel& channel);
    void pair_up(Channel& channel);
    void reserve(Channel& channel);
    void emit_reserved(Halves::iterator receive);
    void emit(Channel& channel, bool with_send, bool with_receive);

    std::span<const trace::Stream> streams_;
    std::span<const trace::Place> places_;
    Overtaking overtaking_;
    trace::Listener& listener_;
    std::vector<Rank> ranks_;
    tsl::robin_map<Envelope, std::unique_ptr<Channel>, HashEnvelope> channels_;
    std::size_t channels_before_sweep_ = 0;
    /// By rank and request.
    tsl::robin_map<std::pair<std::int64_t, std::int64_t>, Halves::iterator, MixBits> open_;
    Halves spare_, reserved_;
    using Appointment = std::pair<std::int64_t, Channel*>;
    std::priority_queue<Appointment, std::vector<Appointment>, std::greater<>> put_off_;
    std::int64_t now_ = 0;
    std::int64_t order_ = 0;
    bool finishing_ = false;
};

} // namespace mpitap::store
