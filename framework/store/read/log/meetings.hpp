// Gathers the ranks' parts of each collective operation.
#pragma once

#include "framework/store/read/log/pairing.hpp"

namespace mpitap::store {

class Meetings {
public:
    Meetings(std::span<const trace::Stream> streams, trace::Listener& listener)
        : streams_(streams), listener_(listener) {}

    /// In the order of time.
    void see(const trace::Event& event, const trace::Step& call);

private:
    using Key = std::pair<std::int64_t, std::int64_t>;

    struct Open {
        Key key; ///< Communicator and number.
        trace::Meeting meeting;
        std::int32_t awaited; ///< The members that have not left it.
        std::vector<Key> requests;
    };
    using Opens = std::list<Open>;

    void enter(const trace::Event& event, const trace::Step& call);
    void leave(Opens::iterator open, std::size_t member, const trace::Step& call);
    void close(Opens::iterator open);
    Key request_of(const trace::Event& event) const {
        return {streams_[static_cast<std::size_t>(event.stream)].rank, event.request};
    }

    std::span<const trace::Stream> streams_;
    trace::Listener& listener_;
    Opens open_, spare_; ///< The oldest first.
    tsl::robin_map<Key, Opens::iterator, MixBits> by_key_;
    tsl::robin_map<Key, std::pair<Opens::iterator, std::size_t>, MixBits> by_request_;
};

} // namespace mpitap::store
