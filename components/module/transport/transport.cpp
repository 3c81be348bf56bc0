// Who sends how much to whom, and by which path.
#include "placement.hpp"

#include <mpitap/lookup.hpp>

#include <deque>

namespace mpitap::transport {
namespace {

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

struct Volume {
    Label communicator{};
    Text function{};
    std::int64_t calls = 0;
    std::int64_t bytes_sent = 0;
    std::int64_t bytes_received = 0;
};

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

/// One thread's sends, from whichever site.
class Sender {
public:
    Sender(Host& host, Library& library) : host_(host), library_(library) {}

    void on(const Send& send) {
        const Message& message = send.message;
        Peer* row = peers_.find_again(static_cast<std::uint32_t>(message.peer));
        if (row == nullptr || row->tries_left != 0) [[unlikely]]
            return meet(row, message.communicator, message.peer, message.bytes, send.synchronous);
        count(*row, message.bytes, send.synchronous);
    }

private:
    static void count(Peer& row, std::int64_t bytes, bool synchronous) {
        ++row.messages;
        row.bytes += bytes;
        row.sizes.add(bytes);
        if ((bytes > row.eager_limit || (synchronous && row.synchronous_is_rendezvous)) &&
            row.rendezvous != unknown)
            ++row.rendezvous;
    }

    [[gnu::noinline]] void meet(Peer* known, const Communicator* communicator, std::int32_t peer,
                                std::int64_t bytes, bool synchronous) {
        Peer& row = known != nullptr ? *known
                                     : peers_.add(static_cast<std::uint32_t>(peer),
                                                  host_.add_row(peers_table, Peer{.peer = peer}));
        const Route route = library_.route({communicator, peer, any_tag, bytes});
        row.tries_left = route.basis == Basis::measured ? 0 : row.tries_left - 1;
        if (route.basis > row.basis) {
            row.path = host_.text(route.path);
            row.basis = route.basis;
        }
        if (route.eager_limit != unknown) {
            row.eager_limit = route.eager_limit;
            row.rendezvous = std::max<std::int64_t>(row.rendezvous, 0);
            row.protocol_basis = Basis::derived;
            row.synchronous_is_rendezvous = route.synchronous_is_rendezvous;
        }
        count(row, bytes, synchronous);
    }

    Lookup<Peer> peers_;
    Host& host_;
    Library& library_;
};

/// One site's collective operations.
class Collector {
public:
    Collector(Host& host, Text function) : host_(host), function_(function) {}

    void on(const Collective& operation) {
        const Label label = operation.communicator->label;
        Volume* row = volumes_.find_again(key_of(label, 0));
        if (row == nullptr) [[unlikely]]
            row = &meet(label);
        ++row->calls;
        row->bytes_sent += operation.bytes_sent;
        row->bytes_received += operation.bytes_received;
    }

private:
    [[gnu::noinline]] Volume& meet(Label label) {
        return volumes_.add(key_of(label, 0),
                            host_.add_row(collectives_table, Volume{label, function_}));
    }

    Lookup<Volume> volumes_;
    Host& host_;
    Text function_;
};

class Transport final : public Module {
public:
    explicit Transport(const Context& context) : host_(*context.host) {}

    Kinds kinds() const override { return {Kind::send, Kind::exchange, Kind::collective}; }
    bool needs_clock() const override { return true; }

    void before_start(Library& library) override {
        library_ = &library;
        library.prepare_to_route();
    }

    void after_start(const Job& /*job*/) override {
        if (!std::exchange(placed_, true))
            record_placement(host_);
    }

    void watch(Site& site) override {
        if (site.kind != Kind::send)
            site.observe(collectors_.emplace_back(host_, host_.text(site.function)));
        if (site.kind == Kind::collective || library_ == nullptr)
            return;
        while (senders_.size() <= site.thread)
            senders_.emplace_back(host_, *library_);
        site.observe(senders_[site.thread]);
    }

private:
    Host& host_;
    Library* library_ = nullptr;
    bool placed_ = false;
    std::deque<Sender> senders_;
    std::deque<Collector> collectors_;
};

} // namespace
} // namespace mpitap::transport

MPITAP_COMPONENT(module, transport){.version = MPITAP_VERSION,
                                    .description = "Traffic by peer and path, and where ranks run",
                                    .tables = mpitap::transport::tables,
                                    .create = mpitap::create<mpitap::transport::Transport>};
