#include "framework/mpi/adapter/communicators.hpp"

#include "framework/mpi/adapter/freeing.hpp"
#include "framework/mpi/adapter/labels.hpp"
#include "framework/store/files.hpp"

#include <unordered_set>

namespace mpitap::mpi {

/// How many children have been made with each description.
using Ordinals = std::map<std::uint64_t, std::uint64_t>;

struct Comm::Details {
    store::LabelRecord* own_label = nullptr;
    Ordinals children{};
    std::optional<Neighbors> neighbors{};
    std::map<const void*, std::int64_t> attached{};
    std::int64_t freed_at = 0;
};

namespace communicators {
namespace {

struct Members {
    const Group* local;
    const Group* remote;
    std::int32_t own_rank;
};

Members members_of(MPI_Comm handle) {
    Members members{};
    MPI_Group group{};
    int inter = 0;
    MPITAP_PMPI(Comm_rank)(handle, &members.own_rank);
    MPITAP_PMPI(Comm_group)(handle, &group);
    members.local = &Group::of(group);
    MPITAP_PMPI(Comm_test_inter)(handle, &inter);
    if (inter != 0) {
        MPITAP_PMPI(Comm_remote_group)(handle, &group);
        members.remote = &Group::of(group);
    }
    return members;
}

Members members_of(const Comm& comm) {
    return {comm.local, comm.remote, comm.own_rank};
}

std::uint64_t digest_of(const std::array<std::uint64_t, 3>& words) {
    return store::hash({reinterpret_cast<const char*>(words.data()), sizeof words});
}

/// Nothing that could call the program back is called with the lock held.
class Registry {
public:
    Comm& add(HandleMap<Comm>& map, std::int64_t handle, const Members& members, Comm* parent,
              std::uint64_t kinship, Labels::Made label) {
        Comm& comm = blank();
        const Group& peers = members.remote != nullptr ? *members.remote : *members.local;
        static_cast<Communicator&>(comm) = {
            identity(members, parent, kinship),
            label.id,
            peers.size,
            peers.first,
            peers.stride,
            peers.irregular.empty() ? nullptr : peers.irregular.data(),
            members.local->size + (members.remote != nullptr ? peers.size : 0)};
        comm.proof_of_life = -1;
        comm.own_rank = members.own_rank;
        comm.local = members.local;
        comm.remote = members.remote;
        *comm.details = {label.own};
        *comm.row = {.identity = comm.identity,
                     .communicator = comm.label,
                     .members = members.local->text,
                     .remote_members = comm.is_inter() ? peers.text : Text{},
                     .any_source = MPI_ANY_SOURCE,
                     .handle = handle};
        retire(map.replace(handle, &comm));
        // The library reuses a handle only when no request needs what it stood for.
        for (Comm* freed : retired_)
            if (freed->row->handle == handle)
                freed->row->handle = 0;
        return comm;
    }

    void retire(Comm* comm) {
        if (comm == nullptr)
            return;
        comm->row->freed = true;
        if (freeing::can_overlap_calls())
            comm->details->freed_at = process->now();
        retired_.push_back(comm);
    }

    /// Null unless `handle` may have been freed during the calling thread's call.
    Comm* freed_in_use(std::int64_t handle) {
        for (Comm* comm : retired_)
            if (comm->row->handle == handle &&
                freeing::was_during_this_call(comm->details->freed_at))
                return comm;
        return freeing::was_during_this_call(forgotten_until_) ? &unknown : nullptr;
    }

    std::mutex mutex;
    Labels labels;

private:
    std::int64_t identity(const Members& members, Comm* parent, std::uint64_t kinship) {
        const std::uint64_t one = members.local->digest;
        const std::uint64_t other = members.remote != nullptr ? members.remote->digest : one;
        const std::uint64_t description =
            digest_of({kinship, std::min(one, other), std::max(one, other)});
        const std::uint64_t ordinal =
            (parent != nullptr ? parent->details->children : orphans_)[description]++;
        const auto ancestry = static_cast<std::uint64_t>(parent != nullptr ? parent->identity : 0);
        // 53 bits, so that it survives JSON.
        return static_cast<std::int64_t>(digest_of({ordinal, ancestry, description}) >> 11);
    }

    Comm& blank() {
        // A freed communicator's requests may still be pending; looking is done in batches.
        constexpr std::size_t batch = 64;
        if (unused_.empty() && retired_.size() >= still_referenced_ + batch) {
            std::unordered_set<std::int64_t> referenced;
            requests.for_each(
                [&](const Request& request) { referenced.insert(request.communicator); });
            std::erase_if(retired_, [&](Comm* comm) {
                if (referenced.contains(comm->row->handle))
                    return false;
                forgotten_until_ = std::max(forgotten_until_, comm->details->freed_at);
                unused_.push_back(comm);
                return true;
            });
            still_referenced_ = retired_.size();
        }
        if (unused_.empty())
            return *new Comm(&process->add_row(communicators_table, CommunicatorRow{}),
                             new Comm::Details);
        Comm* comm = unused_.back();
        unused_.pop_back();
        return *comm;
    }

    Ordinals orphans_;
    std::vector<Comm*> retired_, unused_;
    std::size_t still_referenced_ = 0;
    std::int64_t forgotten_until_ = 0; ///< When the last to leave `retired_` had been freed.
};

Registry& registry() {
    static auto& instance = *new Registry;
    return instance;
}

Comm& add_made(HandleMap<Comm>& map, std::int64_t handle, const Members& members,
               const Origin& origin) {
    const std::scoped_lock lock(registry().mutex);
    return registry().add(map, handle, members, origin.parent, origin.tag,
                          registry().labels.made_at(origin.site));
}

Comm& add_named(HandleMap<Comm>& map, std::int64_t handle, const Members& members,
                const std::string& name) {
    const std::scoped_lock lock(registry().mutex);
    if (Comm* by_another_thread = map.find(handle))
        return *by_another_thread;
    return registry().add(map, handle, members, nullptr, store::hash(name),
                          registry().labels.named(name));
}

template <class Make>
Comm& or_unknown(Make make) noexcept {
    Comm* comm = &unknown;
    guarded([&] { comm = &make(); });
    return *comm;
}

void tell_made(const Comm& object, VariableBinding kind) noexcept {
    if (&object != &unknown)
        for (ObjectWatcher* watcher : watchers())
            guarded([&] { watcher->made(object, kind); });
}

Neighbors find_neighbors(const Comm& comm, MPI_Comm handle) {
    int topology = MPI_UNDEFINED, sources = 0, destinations = 0, weighted = 0;
    MPITAP_PMPI(Topo_test)(handle, &topology);
    if (topology == MPI_CART) {
        int dimensions = 0;
        MPITAP_PMPI(Cartdim_get)(handle, &dimensions);
        std::vector<Neighbors::Range> real;
        for (int dimension = 0; dimension < dimensions; ++dimension) {
            int below = 0, above = 0;
            MPITAP_PMPI(Cart_shift)(handle, dimension, 1, &below, &above);
            if (below != MPI_PROC_NULL || above != MPI_PROC_NULL)
                real.push_back({2 * dimension + (below != MPI_PROC_NULL ? 0 : 1),
                                2 * dimension + (above != MPI_PROC_NULL ? 2 : 1)});
        }
        return {real, real};
    }
    if (topology == MPI_GRAPH) {
        MPITAP_PMPI(Graph_neighbors_count)(handle, comm.own_rank, &sources);
        destinations = sources;
    } else if (topology == MPI_DIST_GRAPH) {
        MPITAP_PMPI(Dist_graph_neighbors_count)(handle, &sources, &destinations, &weighted);
    }
    const auto all = [](int count) {
        return std::vector(count > 0 ? 1 : 0, Neighbors::Range{0, count});
    };
    return {all(sources), all(destinations)};
}

} // namespace

void add_predefined(const Job& job) {
    Comm& world = add_named(by_handle, bits_of(MPI_COMM_WORLD),
                            {&Group::regular(0, job.size, 1), nullptr, job.rank}, "MPI_COMM_WORLD");
    world.is_world = true;
    mark_in_use(world);
    mark_in_use(add_named(by_handle, bits_of(MPI_COMM_SELF),
                          {&Group::regular(job.rank, 1, 0), nullptr, 0}, "MPI_COMM_SELF"));
}

Comm& adopt(MPI_Comm handle) noexcept {
    if (Comm* comm = by_handle.find(bits_of(handle)))
        return *comm;
    return or_unknown([&]() -> Comm& {
        if (const std::scoped_lock lock(registry().mutex);
            Comm* freed = registry().freed_in_use(bits_of(handle)))
            return *freed;
        Comm& comm =
            add_named(by_handle, bits_of(handle), members_of(handle), "another communicator");
        mark_in_use(comm);
        return comm;
    });
}

Comm& adopt_window(MPI_Win handle) noexcept {
    if (Comm* window = windows.find(bits_of(handle)))
        return *window;
    return or_unknown([&]() -> Comm& {
        MPI_Group group{};
        MPITAP_PMPI(Win_get_group)(handle, &group);
        return add_named(windows, bits_of(handle), {&Group::of(group), nullptr, 0},
                         "another window");
    });
}

void add(MPI_Comm handle, const Origin& origin) noexcept {
    if (handle != MPI_COMM_NULL && origin.parent != &unknown)
        guarded(
            [&] { mark_in_use(add_made(by_handle, bits_of(handle), members_of(handle), origin)); });
}

Comm* add_duplicate(MPI_Comm handle, const Origin& origin) noexcept {
    Comm* comm = nullptr;
    if (origin.parent != &unknown)
        guarded([&] {
            comm = &add_made(by_handle, bits_of(handle), members_of(*origin.parent), origin);
        });
    return comm;
}

std::vector<ObjectWatcher*>& watchers() {
    static auto& all = *new std::vector<ObjectWatcher*>;
    return all;
}

void mark_in_use(Comm& comm) noexcept {
    comm.proof_of_life = abi::proof_of_life(handle_from<MPI_Comm>(comm.row->handle));
    tell_made(comm, VariableBinding::communicator);
}

void mark_closing(Comm* comm) noexcept {
    if (comm == nullptr)
        return;
    for (ObjectWatcher* watcher : watchers())
        guarded([&] { watcher->closing(*comm); });
    const std::scoped_lock lock(registry().mutex);
    comm->proof_of_life = -1;
}

void for_each_in_use(const std::function<void(const Comm&)>& visit) {
    const std::scoped_lock lock(registry().mutex);
    by_handle.for_each([&](const Comm& comm) {
        if (comm.proof_of_life >= 0)
            visit(comm);
    });
}

Comm& add_window(MPI_Win handle, const Origin& origin) noexcept {
    Comm& window = or_unknown([&]() -> Comm& {
        return origin.parent == &unknown
                   ? unknown
                   : add_made(windows, bits_of(handle), members_of(*origin.parent), origin);
    });
    tell_made(window, VariableBinding::window);
    return window;
}

void remove(HandleMap<Comm>& map, std::int64_t handle, Comm* comm) noexcept {
    guarded([&] {
        const std::scoped_lock lock(registry().mutex);
        if (map.find(handle) == comm)
            registry().retire(map.replace(handle, nullptr));
    });
}

void rename(Comm& comm, const char* name) noexcept {
    if (&comm == &unknown || name[0] == '\0')
        return;
    guarded([&] {
        const std::scoped_lock lock(registry().mutex);
        if (comm.details->own_label != nullptr)
            comm.details->own_label->name = process->text(name);
        else
            comm.row->communicator = comm.label = registry().labels.named(name).id;
    });
}

const Neighbors& neighbors(Comm& comm, MPI_Comm handle) noexcept {
    static const Neighbors none;
    // No lock: MPI allows one collective call at a time on a communicator.
    if (&comm == &unknown || (!comm.details->neighbors && !guarded([&] {
            comm.details->neighbors = find_neighbors(comm, handle);
        })))
        return none;
    return *comm.details->neighbors;
}

std::int64_t attach(Comm& window, const void* base, std::int64_t size) noexcept {
    std::int64_t change = 0;
    if (&window != &unknown)
        guarded([&] {
            const std::scoped_lock lock(registry().mutex);
            change = size - std::exchange(window.details->attached[base], size);
            if (size == 0)
                window.details->attached.erase(base);
        });
    return change;
}

} // namespace communicators
} // namespace mpitap::mpi
