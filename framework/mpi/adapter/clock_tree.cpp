// Ping-pongs between clocks, on a private communicator. Nothing here waits without a limit, once
// the communicator is made.
#include "framework/mpi/adapter/clock_tree.hpp"

#include "framework/mpi/adapter/library.hpp"
#include "framework/store/files.hpp"

#include <sched.h>
#include <set>

namespace mpitap::mpi {
namespace {

using Time = std::chrono::steady_clock;

struct Ball {
    std::int64_t occasion;
    std::int64_t left; ///< How many more exchanges the child wants.
    std::int64_t ticks;
    std::int64_t plan;
};

class Tree final : public ClockTree {
public:
    explicit Tree(std::string_view clock) {
        int rank = 0, size = 0;
        MPI_Group world{};
        // Not a duplicate, which would copy the program's hints and attributes.
        MPITAP_PMPI(Comm_group)(MPI_COMM_WORLD, &world);
        MPITAP_PMPI(Comm_create)(MPI_COMM_WORLD, world, &comm_);
        MPITAP_PMPI(Group_free)(&world);
        MPITAP_PMPI(Comm_rank)(comm_, &rank);
        MPITAP_PMPI(Comm_size)(comm_, &size);
        const std::uint64_t own = store::hash(clock);
        std::vector<std::uint64_t> clocks(static_cast<std::size_t>(size));
        MPITAP_PMPI(Allgather)(&own, 1, MPI_UINT64_T, clocks.data(), 1, MPI_UINT64_T, comm_);

        std::vector<int> members;
        std::set<std::uint64_t> seen;
        for (int other = 0; other < size; ++other)
            if (seen.insert(clocks[static_cast<std::size_t>(other)]).second)
                members.push_back(other);
        const auto place =
            static_cast<std::size_t>(std::ranges::find(members, rank) - members.begin());
        if (place != 0 && place < members.size())
            parent_ = members[place - std::bit_floor(place)];
        for (std::size_t step = std::bit_ceil(place + 1); place + step < members.size(); step *= 2)
            children_.push_back(members[place + step]);
    }

    std::optional<Exchanged> measure(std::int64_t occasion, const ReadClock& clock, int exchanges,
                                     std::chrono::nanoseconds patience,
                                     std::int64_t& plan) override {
        const Round round{occasion, clock, patience, plan};
        std::optional<Exchanged> quickest;
        if (parent_ && !(quickest = ask(*parent_, exchanges, round))) {
            parent_.reset();
            gave_up_ = true;
        }
        gave_up_ |= std::erase_if(children_, [&](int child) { return !serve(child, round); }) != 0;
        return quickest;
    }

    bool gave_up() const override { return gave_up_; }

private:
    struct Round {
        std::int64_t occasion;
        const ReadClock& clock;
        std::chrono::nanoseconds patience;
        std::int64_t& plan;
    };

    std::optional<Exchanged> ask(int parent, int exchanges, const Round& round) {
        std::optional<Exchanged> quickest;
        for (int left = exchanges - 1; left >= 0; --left) {
            const std::int64_t sent = round.clock();
            send(parent, {round.occasion, left, 0, 0});
            const auto answer = receive(parent, round);
            const std::int64_t returned = round.clock();
            if (!answer)
                return std::nullopt;
            round.plan = answer->plan;
            if (!quickest || returned - sent < quickest->returned - quickest->sent)
                quickest = {parent, sent, answer->ticks, returned};
        }
        return quickest;
    }

    bool serve(int child, const Round& round) {
        while (const auto question = receive(child, round)) {
            send(child, {round.occasion, 0, round.clock(), round.plan});
            if (question->left == 0)
                return true;
        }
        return false;
    }

    /// Small enough to go without a handshake on any transport.
    void send(int peer, const Ball& ball) {
        MPITAP_PMPI(Send)(&ball, sizeof ball, MPI_BYTE, peer, 0, comm_);
    }

    std::optional<Ball> receive(int peer, const Round& round) {
        constexpr unsigned polls_between_yields = 1024;
        Ball ball{};
        MPI_Request request{};
        MPITAP_PMPI(Irecv)(&ball, sizeof ball, MPI_BYTE, peer, 0, comm_, &request);
        std::optional<Time::time_point> deadline;
        int done = 0;
        for (unsigned polls = 1;; ++polls) {
            MPITAP_PMPI(Test)(&request, &done, MPI_STATUS_IGNORE);
            if (done != 0)
                return ball.occasion == round.occasion ? std::optional(ball) : std::nullopt;
            if (polls % polls_between_yields != 0)
                continue;
            sched_yield(); // The partner may need this core.
            deadline = deadline.value_or(Time::now() + round.patience);
            if (Time::now() > *deadline)
                break;
        }
        MPITAP_PMPI(Cancel)(&request);
        MPITAP_PMPI(Wait)(&request, MPI_STATUS_IGNORE);
        return std::nullopt;
    }

    MPI_Comm comm_{};
    std::optional<int> parent_;
    std::vector<int> children_;
    bool gave_up_ = false;
};

} // namespace

std::unique_ptr<ClockTree> join_clock_tree(std::string_view clock) {
    int has_world = 0;
    MPITAP_PMPI(Initialized)(&has_world);
    return has_world != 0 ? std::make_unique<Tree>(clock) : nullptr;
}

} // namespace mpitap::mpi
