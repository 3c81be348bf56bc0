// MPICH: its own queue variable where it was built in, and otherwise what UCX shows.
#include "framework/mpi/adapter/abi/mpich/ucx.hpp"
#include "framework/mpi/adapter/lifecycle.hpp"
#include "framework/mpi/adapter/tool/access.hpp"
#include "framework/mpi/adapter/tool/stand_ins.hpp"

#include <thread>

namespace mpitap::mpi {
namespace {

class QueueVariable {
public:
    /// MPI_T is started only where it has something to tell.
    QueueVariable() {
        int index = 0, count = 0;
        available_ = lifecycle::library_description().contains("--enable-mpit-pvars") &&
                     tool::Access() &&
                     MPITAP_PMPI(T_pvar_get_index)("unexpected_recvq_length",
                                                   MPI_T_PVAR_CLASS_LEVEL, &index) == MPI_SUCCESS &&
                     MPITAP_PMPI(T_pvar_session_create)(&session_) == MPI_SUCCESS &&
                     MPITAP_PMPI(T_pvar_handle_alloc)(session_, index, nullptr, &handle_, &count) ==
                         MPI_SUCCESS &&
                     count == 1;
    }

    std::optional<std::int64_t> read() const {
        std::uint64_t length = 0; // Wide enough for any of its possible types.
        if (!available_ || MPITAP_PMPI(T_pvar_read)(session_, handle_, &length) != MPI_SUCCESS)
            return std::nullopt;
        return static_cast<std::int64_t>(length);
    }

private:
    bool available_;
    MPI_T_pvar_session session_{};
    MPI_T_pvar_handle handle_{};
};

bool has_progress_thread() {
    return std::getenv("MPIR_CVAR_ASYNC_PROGRESS") != nullptr ||
           std::getenv("MPIR_PARAM_ASYNC_PROGRESS") != nullptr ||
           std::getenv("MPICH_ASYNC_PROGRESS") != nullptr;
}

/// Whether a receive from this host is posted to UCX, tried with one from the rank itself. Nothing
/// can match it, as the program has not yet sent anything. A session has no communicator to try.
bool own_host_is_in_ucx(std::int32_t rank) {
    int initialized = 0;
    MPITAP_PMPI(Initialized)(&initialized);
    if (initialized == 0)
        return false;
    const std::uint64_t before = ucx::receives_posted();
    MPI_Request request{};
    MPITAP_PMPI(Irecv)(nullptr, 0, MPI_BYTE, rank, 0, MPI_COMM_WORLD, &request);
    MPITAP_PMPI(Cancel)(&request);
    MPITAP_PMPI(Wait)(&request, MPI_STATUS_IGNORE);
    return ucx::receives_posted() != before;
}

class Mpich final : public Internals {
public:
    void prepare_to_count() override {
        counting_ = true;
        if (abi::is_mpich())
            ucx::watch_receives();
    }
    void prepare_to_route() override {
        if (abi::is_mpich())
            ucx::watch_endpoints();
    }

    void started(const Job& job) override {
        constexpr std::size_t most_described_early = 256;
        rank_ = job.rank;
        shared_ = job.concurrent || has_progress_thread();
        if (counting_ && !variable_.emplace().read())
            variable_.reset();
        // Newer MPICHs keep a host's own traffic out of UCX, whose queue is then only a part.
        bypassed_ =
            !variable_ && job.size > 1 && can_count_unexpected() && !own_host_is_in_ucx(job.rank);
        // A figure that the program has read cannot be taken back, as confirm_count() would.
        if (process->serves_variables() && !variable_ && can_count_unexpected()) {
            int level = 0;
            MPITAP_PMPI(Query_thread)(&level);
            funneled_ = level <= MPI_THREAD_FUNNELED;
            main_thread_ = std::this_thread::get_id();
            everything_ = own_host_is_in_ucx(job.rank);
        }
        endpoints_ = ucx::endpoints();
        endpoints_ = endpoints_.first(std::ssize(endpoints_) >= job.size ? job.size : 0);
        // Later, another thread could be changing an endpoint while it is described.
        early_routes_.clear();
        if (shared_ && !has_progress_thread() && endpoints_.size() <= most_described_early)
            for (void* endpoint : endpoints_)
                early_routes_.push_back(ucx::describe(endpoint));
    }

    bool can_count_unexpected() const override {
        return variable_ || (ucx::has_worker() && !shared_ && !bypassed_);
    }

    /// UCX's list must not be walked while another thread is changing it.
    bool can_count_between_calls() const override {
        return variable_ || (std::this_thread::get_id() == main_thread_ &&
                             (funneled_ || !tool::is_used_concurrently()));
    }

    bool counts_everything() const override { return everything_; }

    std::optional<std::int64_t> count(const Visit& /*visit*/) override {
        if (variable_)
            return variable_->read();
        receives_before_ = ucx::receives_posted();
        return ucx::count_unexpected();
    }

    /// A lone process's traffic never reaches UCX.
    bool confirm_count(const Post& post) override {
        return variable_ || post.communicator->size == 1 ||
               ucx::receives_posted() != receives_before_;
    }

    Route route(const Message& message) override {
        void* used = ucx::endpoint_of_this_call();
        const auto peer = static_cast<std::size_t>(message.peer);
        if (used == nullptr && message.peer == rank_)
            return {"self", Basis::derived};
        if (peer >= endpoints_.size())
            return {};
        if (shared_ && early_routes_.empty())
            return used != nullptr ? Route{"ucx", Basis::derived} : Route{};
        Route route = shared_ ? early_routes_[peer] : ucx::describe(endpoints_[peer]);
        // It went by MPICH's own shared memory, or has not left yet.
        if (used == nullptr)
            return route.path == "shm" ? Route{route.path, Basis::derived} : Route{};
        // One MPI_Startall may send to several peers, and only the last was seen.
        if (used != endpoints_[peer])
            route.basis = std::min(route.basis, Basis::derived);
        return route;
    }

private:
    bool counting_ = false;
    bool shared_ = false; ///< Another thread may be inside the library.
    bool bypassed_ = false;
    bool funneled_ = false;
    bool everything_ = true;
    std::thread::id main_thread_;
    std::int32_t rank_ = 0;
    std::optional<QueueVariable> variable_;
    std::uint64_t receives_before_ = 0;
    std::span<void* const> endpoints_;
    std::vector<Route> early_routes_;
};

} // namespace

Internals& internals() {
    static auto& instance = *new Mpich;
    return instance;
}

} // namespace mpitap::mpi
