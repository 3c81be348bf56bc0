#include "framework/mpi/standalone.hpp"

#include "framework/mpi/adapter/clock_tree.hpp"
#include "framework/mpi/adapter/communicators.hpp"
#include "framework/mpi/adapter/lifecycle.hpp"
#include "framework/mpi/adapter/tool/library_variables.hpp"

namespace mpitap::mpi {
namespace {

class World final : public Standalone {
public:
    explicit World(const BeforeInit& before_init) {
        // MPI_T is never finalized: after MPI_Finalize, that would crash Open MPI.
        if (int level = 0;
            before_init && MPITAP_PMPI(T_init_thread)(MPI_THREAD_SINGLE, &level) == MPI_SUCCESS)
            before_init(tool_interface());
        MPITAP_PMPI(Init)(nullptr, nullptr);
        world_.handle = bits_of(MPI_COMM_WORLD);
    }
    World(const World&) = delete;
    World& operator=(const World&) = delete;
    ~World() override { MPITAP_PMPI(Finalize)(); }

    std::unique_ptr<ClockTree> join_clock_tree(std::string_view clock) override {
        return mpi::join_clock_tree(clock);
    }

    std::vector<char> gather(std::span<const char> own) override {
        int rank = 0, size = 0;
        MPITAP_PMPI(Comm_rank)(MPI_COMM_WORLD, &rank);
        MPITAP_PMPI(Comm_size)(MPI_COMM_WORLD, &size);
        std::vector<char> all(rank == 0 ? own.size() * static_cast<std::size_t>(size) : 0);
        const auto each = static_cast<int>(own.size());
        MPITAP_PMPI(Gather)
        (own.data(), each, MPI_BYTE, all.data(), each, MPI_BYTE, 0, MPI_COMM_WORLD);
        return all;
    }

    ToolInterface& tool_interface() override { return tool::library_variables(); }
    const Communicator& world() const override { return world_; }
    std::string description() const override { return lifecycle::library_description(); }

private:
    Comm world_{nullptr, nullptr};
};

} // namespace
} // namespace mpitap::mpi

extern "C" [[gnu::visibility("default")]] mpitap::mpi::Standalone*
mpitap_start_standalone(const void* mpi, const mpitap::mpi::BeforeInit& before_init) {
    using namespace mpitap::mpi;
    static const EntryLibrary no_stubs{{}, nullptr, mpi, false};
    entry = &no_stubs;
    return new World(before_init);
}
