// Counting sends and collective operations.
#pragma once

#include <mpitap/lookup.hpp>
#include <mpitap/module.hpp>
#include <mpitap/totals.hpp>

namespace mpitap::transport {

struct Peer {
    std::int64_t messages = 0;
    std::int64_t bytes = 0;
    std::int64_t rendezvous = unknown;
    std::int64_t eager_limit = unknown;
    std::int32_t peer = 0;
    Text path{};
    Text locality{}; ///< Filled in by the transport analysis.
    Basis basis{};
    Basis protocol_basis{};
    bool synchronous_is_rendezvous = false;
    std::uint8_t tries_left = 8; ///< To learn the route, which not every send shows.
    SizeHistogram sizes{};
};

struct Volume {
    Label communicator{};
    Text function{};
    std::int64_t calls = 0;
    std::int64_t bytes_sent = 0;
    std::int64_t bytes_received = 0;
};

/// One thread's sends, from whichever site.
class Sender {
public:
    Sender(Host& host, Library& library, Notes& rendezvous, Totals<Peer>& totals)
        : host_(host), library_(library), rendezvous_(rendezvous), totals_(totals) {}

    void on(const Send& send) {
        const Message& message = send.message;
        Peer* row = peers_.find_again(static_cast<std::uint32_t>(message.peer));
        if (row == nullptr || row->tries_left != 0) [[unlikely]]
            return meet(row, message.communicator, message.peer, message.bytes, send.synchronous);
        count(*row, message.bytes, send.synchronous);
    }

private:
    void count(Peer& row, std::int64_t bytes, bool synchronous) {
        add_to(row.messages, 1);
        add_to(row.bytes, bytes);
        row.sizes.add(bytes);
        if ((bytes > row.eager_limit || (synchronous && row.synchronous_is_rendezvous)) &&
            row.rendezvous != unknown)
            count_rendezvous(row, bytes);
    }

    void meet(Peer* known, const Communicator* communicator, std::int32_t peer, std::int64_t bytes,
              bool synchronous);
    void count_rendezvous(Peer& row, std::int64_t bytes);

    Lookup<Peer> peers_;
    Host& host_;
    Library& library_;
    Notes& rendezvous_;
    Totals<Peer>& totals_;
};

/// One site's collective operations.
class Collector {
public:
    Collector(Host& host, Text function, Totals<Volume>& totals)
        : host_(host), function_(function), totals_(totals) {}

    void on(const Collective& operation) {
        const Label label = operation.communicator->label;
        Volume* row = volumes_.find_again(key_of(label, 0));
        if (row == nullptr) [[unlikely]]
            row = &meet(label);
        add_to(row->calls, 1);
        add_to(row->bytes_sent, operation.bytes_sent);
        row->bytes_received += operation.bytes_received;
    }

private:
    Volume& meet(Label label);

    Lookup<Volume> volumes_;
    Host& host_;
    Text function_;
    Totals<Volume>& totals_;
};

using Observers = ObserverList<Sender, Collector>;

} // namespace mpitap::transport
