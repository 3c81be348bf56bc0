#include "framework/mpi/adapter/lifecycle.hpp"

#include "framework/mpi/adapter/communicators.hpp"
#include "framework/mpi/adapter/internals.hpp"
#include "framework/mpi/adapter/requests.hpp"
#include "params/words.hpp"

#include <set>

namespace mpitap::mpi::lifecycle {
namespace {

struct State {
    std::recursive_mutex mutex;
    std::set<std::int64_t> open;
    std::atomic<bool> running = false;
};

State& state() {
    static auto& instance = *new State;
    return instance;
}

/// Such as "Open MPI v4.1.4" or "MPICH Version: 4.0.2".
std::string library_version() {
    const auto lines = params::split(library_description(), ",\n");
    return lines.empty() ? "" : params::join(params::split(lines.front(), " \t"), " ");
}

bool is_last(std::int64_t session) {
    return state().open == std::set{session};
}

} // namespace

bool is_running() {
    return state().running;
}

std::string library_description() {
    // A newer library of the same ABI may write more than this header allows for.
    std::string text(1 << 14, '\0');
    int length = 0;
    MPITAP_PMPI(Get_library_version)(text.data(), &length);
    return text.substr(0, text.find('\0'));
}

std::optional<MPI_Group> world_group() {
    const std::scoped_lock lock(state().mutex);
    if (state().open.empty())
        return std::nullopt;
    MPI_Group group{};
    if (const std::int64_t session = *state().open.begin(); session == world_model) {
        MPITAP_PMPI(Comm_group)(MPI_COMM_WORLD, &group);
    } else {
        // Declared here because headers from before MPI 4 know no sessions.
        using FromSet = int(std::int64_t session, const char* name, MPI_Group* group);
        reinterpret_cast<FromSet*>(library_symbol("PMPI_Group_from_session_pset"))(
            session, "mpi://WORLD", &group);
    }
    return group;
}

void starting() noexcept {
    guarded([] {
        const std::scoped_lock lock(state().mutex);
        if (state().open.empty())
            process->before_start(library_version(), internals());
    });
}

void started(std::int64_t session) noexcept {
    guarded([&] {
        int initialized = 1, level = MPI_THREAD_MULTIPLE;
        if (session == world_model)
            MPITAP_PMPI(Initialized)(&initialized);
        if (initialized == 0)
            throw std::runtime_error("MPI_Init did not reach the MPI library");
        if (session == world_model)
            MPITAP_PMPI(Query_thread)(&level);
        if (level == MPI_THREAD_MULTIPLE)
            requests.allow_concurrent_use();

        Job job{0, 0, level == MPI_THREAD_MULTIPLE};
        {
            const std::scoped_lock lock(state().mutex);
            state().open.insert(session);
            state().running = true;
            MPI_Group world = *world_group();
            MPITAP_PMPI(Group_rank)(world, &job.rank);
            MPITAP_PMPI(Group_size)(world, &job.size);
            MPITAP_PMPI(Group_free)(&world);
            if (is_last(session)) {
                internals().started(job);
                process->after_start(job);
            }
        }
        if (session == world_model)
            communicators::add_predefined(job);
    });
}

void ending(std::int64_t session) noexcept {
    guarded([&] {
        const std::scoped_lock lock(state().mutex);
        if (is_last(session))
            process->before_end();
    });
}

void ended(std::int64_t session) noexcept {
    guarded([&] {
        const std::scoped_lock lock(state().mutex);
        if (is_last(session))
            process->after_end();
        state().open.erase(session);
        state().running = !state().open.empty();
    });
}

} // namespace mpitap::mpi::lifecycle
