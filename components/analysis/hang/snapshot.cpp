#include "snapshot.hpp"

#include <mpitap/coverage.hpp>

#include "communicators.hpp"

#include <functional>
#include <sstream>

namespace mpitap::hang {
namespace {

using Kind = Operation::Kind;
using Mode = Thread::Mode;

/// A thread that polled this recently is taken to be in a polling loop.
constexpr double polling_seconds = 0.05;

bool is_poll(std::string_view function) {
    return function.starts_with("MPI_Test") || function == "MPI_Iprobe" ||
           function == "MPI_Improbe";
}

class Builder {
public:
    explicit Builder(Run& run) : run_(run), communicators_(run) {}

    Snapshot build() {
        const auto threads = run_.records("run.threads");
        for (const Record& rank : run_.records("run.ranks"))
            ranks_[rank.rank()] = {text(rank["state"]), number(rank["last_seen_at"]),
                                   rank["stopped"] == Value(true)};
        for (const Record& thread : threads)
            if (text(thread["waiting"]) == "collective")
                communicators_.enter(thread.rank(), thread["communicator"],
                                     text(thread["function"]));
        find_unfinalized(threads);
        for (const Record& request : run_.records("run.requests"))
            add_request(request);
        for (const Record& thread : threads)
            if (thread["alive"] == Value(true) && known(thread["function"]))
                ranks_[thread.rank()].threads.push_back(describe(thread));
        find_ways_out();
        weigh_evidence();
        return std::move(ranks_);
    }

private:
    /// `visit` gets the rank, the operation, and whether a thread is waiting for it.
    void for_each_operation(auto visit) {
        for (auto& [number, rank] : ranks_) {
            for (Operation& request : rank.requests)
                visit(number, request, false);
            for (Thread& thread : rank.threads)
                for (Operation& operation : thread.operations)
                    visit(number, operation, true);
        }
    }

    void find_unfinalized(const std::vector<Record>& threads) {
        for (const auto& [number, rank] : ranks_)
            if (!rank.finished())
                unfinalized_->insert(number);
        for (const Record& thread : threads)
            if (text(thread["waiting"]) == "finalize")
                unfinalized_->erase(thread.rank());
    }

    void add_request(const Record& request) {
        const std::string_view what = text(request["operation"]);
        std::optional<Operation> operation = Operation{};
        if (what == "receive" || what == "send" || what == "synchronous_send")
            operation = communicators_.point_to_point(
                what == "receive" ? Kind::receive : Kind::send, request.rank(),
                request["communicator"], request["peer"], request["tag"]);
        else if ((what == "collective" || what == "duplicate") && known(request["tag"]))
            operation = communicators_.collective(request.rank(), request["communicator"],
                                                  text(request["function"]), request["tag"]);
        if (!operation)
            return;
        operation->function = text(request["function"]);
        operation->site = text(request["site"]);
        requests_[{request.rank(), integer(request["handle"])}] = *operation;
        ranks_[request.rank()].requests.push_back(*operation);
    }

    void add_awaited(Thread& thread, const Record& row) {
        std::istringstream handles{std::string(text(row["requests"]))};
        for (std::int64_t handle = 0; handles >> handle;)
            if (const auto request = requests_.find({row.rank(), handle});
                request != requests_.end())
                thread.operations.push_back(request->second);
    }

    void add_message(Thread& thread, const Record& row, Kind kind) {
        const bool out = kind == Kind::send;
        if (auto operation = communicators_.point_to_point(kind, row.rank(), row["communicator"],
                                                           row[out ? "destination" : "source"],
                                                           row[out ? "send_tag" : "receive_tag"]))
            thread.operations.push_back(std::move(*operation));
    }

    Thread describe(const Record& row) {
        Thread thread{integer(row["thread"]), Mode::all, row["function"], row["site"],
                      number(row["entered_at"])};
        const std::string_view waiting = text(row["waiting"]), function = text(thread.function);
        if (is_poll(function) &&
            ranks_[row.rank()].last_seen_at - thread.entered_at < polling_seconds) {
            thread.mode = Mode::polling;
            if (function.starts_with("MPI_Test"))
                add_awaited(thread, row);
            return thread;
        }
        if (waiting == "send" || waiting == "exchange")
            add_message(thread, row, Kind::send);
        if (waiting == "receive" || waiting == "exchange")
            add_message(thread, row, Kind::receive);
        if (waiting == "all_requests" || waiting == "any_request")
            add_awaited(thread, row);
        if (waiting == "collective")
            thread.operations.push_back(
                communicators_.collective(row.rank(), row["communicator"], function, {}));
        if (waiting == "finalize")
            thread.operations.push_back({.kind = Kind::collective,
                                         .peers = unfinalized_,
                                         .needs_all = true,
                                         .matched = unfinalized_->empty()});
        if (thread.operations.empty())
            thread.mode = waiting == "outside" ? Mode::outside : Mode::opaque;
        else if (waiting == "any_request")
            thread.mode = Mode::any;
        return thread;
    }

    /// What could end a wait without showing in any thread's current call.
    void find_ways_out() {
        const auto timed = coverage::fully_timed(run_);
        for (const Record& row : run_.records("run.ranks")) {
            Rank& rank = ranks_[row.rank()];
            rank.has_free_threads = row["concurrent"] == Value(true) &&
                                    integer(row["threads"]) > std::ssize(rank.threads);
            // Without a record of all its calls, it may have.
            rank.sends_unattended = !timed.contains(row.rank());
            // Otherwise a thread that is not in MPI may not enter it while another is there.
            const auto inside = [](const Thread& thread) { return thread.blocked(); };
            if (row["concurrent"] != Value(true) && std::ranges::any_of(rank.threads, inside))
                std::erase_if(rank.threads, std::not_fn(inside));
        }
        for (const Record& calls : run_.records("timing.calls"))
            if (const std::string_view function = text(calls["function"]);
                function == "MPI_Buffer_attach" || function == "MPI_Request_free")
                ranks_[calls.rank()].sends_unattended = true;
    }

    void match_messages() {
        constexpr std::int64_t any = -1;
        struct Envelope {
            bool receive_awaited = false, sent = false, send_awaited = false;
        };
        // By receiver, communicator, source and tag.
        std::map<std::tuple<std::int64_t, Value, std::int64_t, std::int64_t>, Envelope> envelopes;
        const auto envelope_of = [&](std::int64_t rank, const Operation& receive) -> Envelope& {
            return envelopes[{rank, receive.identity,
                              receive.from_anyone ? any : *receive.peers->begin(),
                              receive.tag.value_or(any)}];
        };
        for_each_operation([&](std::int64_t rank, Operation& receive, bool awaited) {
            if (receive.kind == Kind::receive)
                envelope_of(rank, receive).receive_awaited |= awaited;
        });
        for_each_operation([&](std::int64_t rank, Operation& send, bool awaited) {
            if (send.kind != Kind::send || send.peers->empty())
                return;
            for (const std::int64_t source : {rank, any})
                for (const std::int64_t tag : {send.tag.value_or(any), any})
                    if (const auto found =
                            envelopes.find({*send.peers->begin(), send.identity, source, tag});
                        found != envelopes.end()) {
                        send.matched = found->second.sent = true;
                        send.met |= found->second.receive_awaited;
                        found->second.send_awaited |= awaited;
                    }
        });
        for_each_operation([&](std::int64_t rank, Operation& receive, bool) {
            if (receive.kind != Kind::receive)
                return;
            receive.matched = envelope_of(rank, receive).sent;
            receive.met = envelope_of(rank, receive).send_awaited;
        });
    }

    void weigh_evidence() {
        match_messages();
        for_each_operation([&](std::int64_t, Operation& operation, bool) {
            const auto peer = operation.peers->size() == 1 ? ranks_.find(*operation.peers->begin())
                                                           : ranks_.end();
            operation.peer_is_away =
                operation.matched && peer != ranks_.end() &&
                std::ranges::none_of(peer->second.threads, std::mem_fn(&Thread::blocked));
        });
        const auto silent = silent_pairs();
        for_each_operation([&](std::int64_t rank, Operation& receive, bool) {
            if (receive.kind == Kind::receive && !receive.matched && !receive.from_anyone)
                receive.surely_pending = silent(*receive.peers->begin(), rank);
        });
    }

    /// Tells whether a rank is known never to have sent to another.
    std::function<bool(std::int64_t, std::int64_t)> silent_pairs() {
        Ranks recorded;
        std::set<std::pair<std::int64_t, std::int64_t>> spoke;
        if (const auto unpaused = coverage::unpaused(run_); coverage::tables_are_whole(run_))
            for (const Record& binding : run_.records("transport.bindings"))
                if (unpaused.contains(binding.rank()))
                    recorded.insert(binding.rank());
        for (const Record& pair : run_.records("transport.peers"))
            spoke.emplace(pair.rank(), integer(pair["peer"]));
        return [recorded, spoke](std::int64_t from, std::int64_t to) {
            return recorded.contains(from) && !spoke.contains({from, to});
        };
    }

    Run& run_;
    Communicators communicators_;
    Snapshot ranks_;
    std::map<std::pair<std::int64_t, std::int64_t>, Operation> requests_; ///< By rank and handle.
    std::shared_ptr<Ranks> unfinalized_ = std::make_shared<Ranks>();
};

} // namespace

Snapshot take_snapshot(Run& run) {
    return Builder(run).build();
}

} // namespace mpitap::hang
