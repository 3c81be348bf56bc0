// Who sends how much to whom, and by which path.
#include "observers.hpp"
#include "placement.hpp"
#include "single_copy.hpp"

#include <deque>

namespace mpitap::transport {
namespace {

constexpr std::array peer_columns{
    MPITAP_COLUMN(Peer, peer, key, "", "The rank sent to; -3 is a process of another job"),
    MPITAP_COLUMN(Peer, messages, sum, "", "Point-to-point messages sent"),
    MPITAP_COLUMN(Peer, bytes, sum, "bytes", "Their size"),
    MPITAP_COLUMN(Peer, path, max, "", "self, shm, tcp, or the library's word for the transport"),
    MPITAP_COLUMN(Peer, locality, max, "", "core, cache, numa, package, host or remote"),
    MPITAP_COLUMN(Peer, basis, max, "", "What the path rests on"),
    MPITAP_COLUMN(Peer, rendezvous, sum, "",
                  "Messages that needed a handshake; the rest are eager"),
    MPITAP_COLUMN(Peer, eager_limit, max, "bytes", "The largest message that goes eagerly"),
    MPITAP_COLUMN(Peer, protocol_basis, max, "", "What those two rest on"),
    MPITAP_COLUMN(Peer, sizes, sum, "bytes", "The sizes of the messages to each peer"),
};
constexpr Table peers_table{
    .name = "transport.peers", .help = "Point-to-point traffic, as sent", .columns = peer_columns};

constexpr std::array volume_columns{
    MPITAP_COLUMN(Volume, communicator, key, "", "Its name, or where it was made"),
    MPITAP_COLUMN(Volume, function, key, "", "The MPI function"),
    MPITAP_COLUMN(Volume, calls, sum, "", "How many operations"),
    MPITAP_COLUMN(Volume, bytes_sent, sum, "bytes", "This rank's significant send buffers"),
    MPITAP_COLUMN(Volume, bytes_received, sum, "bytes", "Its significant receive buffers"),
};
constexpr Table collectives_table{.name = "transport.collectives",
                                  .help = "Collective volume by communicator",
                                  .columns = volume_columns};

constexpr std::array tables{&peers_table, &collectives_table, &bindings_table, &cpus_table};

struct Rendezvous {
    std::int64_t bytes;
    std::int32_t peer;
};

constexpr std::array rendezvous_columns{
    MPITAP_COLUMN(Rendezvous, peer, key, "", "The rank sent to"),
    MPITAP_COLUMN(Rendezvous, bytes, sum, "bytes", "The message's size"),
};
constexpr Table rendezvous_note{.name = "transport.rendezvous",
                                .help = "The send before needs a handshake",
                                .columns = rendezvous_columns};

class Transport final : public Module {
public:
    explicit Transport(const Context& context) : host_(*context.host) {
        using enum VariableClass;
        host_.publish(peers_.variable(
            {"mpitap_transport_messages", counter, "Point-to-point messages sent", "messages"},
            &Peer::messages));
        host_.publish(peers_.variable(
            {"mpitap_transport_bytes", aggregate, "Sent in point-to-point messages", "bytes"},
            &Peer::bytes));
        host_.publish(peers_.variable({"mpitap_transport_rendezvous", counter,
                                       "Messages sent that needed a handshake", "messages"},
                                      &Peer::rendezvous));
        host_.publish(volumes_.variable(
            {"mpitap_transport_collectives", counter, "Collective operations", "calls"},
            &Volume::calls));
        host_.publish(volumes_.variable({"mpitap_transport_collective_bytes", aggregate,
                                         "In the send buffers of collective operations", "bytes"},
                                        &Volume::bytes_sent));
    }

    Kinds kinds() const override { return {Kind::send, Kind::exchange, Kind::collective}; }
    bool needs_clock() const override { return true; }

    void before_start(Library& library) override {
        library_ = &library;
        library.prepare_to_route();
    }

    void after_start(const Job& /*job*/) override {
        if (std::exchange(placed_, true))
            return;
        record_placement(host_);
        note_single_copies(host_);
    }

    void watch(Site& site) override {
        if (site.kind != Kind::send)
            site.observe(collectors_.emplace_back(host_, host_.text(site.function), volumes_));
        if (site.kind == Kind::collective || library_ == nullptr)
            return;
        while (senders_.size() <= site.thread)
            senders_.emplace_back(host_, *library_, rendezvous_, peers_);
        site.observe(senders_[site.thread]);
    }

private:
    Host& host_;
    Notes rendezvous_{host_, rendezvous_note};
    Library* library_ = nullptr;
    bool placed_ = false;
    Totals<Peer> peers_;
    Totals<Volume> volumes_;
    std::deque<Sender> senders_;
    std::deque<Collector> collectors_;
};

} // namespace

[[gnu::noinline]] void Sender::meet(Peer* known, const Communicator* communicator,
                                    std::int32_t peer, std::int64_t bytes, bool synchronous) {
    Peer& row = known != nullptr
                    ? *known
                    : peers_.add(static_cast<std::uint32_t>(peer),
                                 totals_.add(host_.add_row(peers_table, Peer{.peer = peer})));
    const Route route = library_.route({communicator, peer, any_tag, bytes});
    row.tries_left = route.basis == Basis::measured ? 0 : row.tries_left - 1;
    if (route.basis > row.basis) {
        row.path = host_.text(route.path);
        row.basis = route.basis;
    }
    if (route.eager_limit != unknown) {
        row.eager_limit = route.eager_limit;
        std::atomic_ref(row.rendezvous) = std::max<std::int64_t>(row.rendezvous, 0);
        row.protocol_basis = Basis::derived;
        row.synchronous_is_rendezvous = route.synchronous_is_rendezvous;
    }
    count(row, bytes, synchronous);
}

[[gnu::noinline]] void Sender::count_rendezvous(Peer& row, std::int64_t bytes) {
    add_to(row.rendezvous, 1);
    rendezvous_.add(Rendezvous{bytes, row.peer});
}

[[gnu::noinline]] Volume& Collector::meet(Label label) {
    return volumes_.add(key_of(label, 0),
                        totals_.add(host_.add_row(collectives_table, Volume{label, function_})));
}

} // namespace mpitap::transport

MPITAP_COMPONENT(module, transport){.version = MPITAP_VERSION,
                                    .description = "Traffic by peer and path, and where ranks run",
                                    .tables = mpitap::transport::tables,
                                    .create = mpitap::create<mpitap::transport::Transport>};
