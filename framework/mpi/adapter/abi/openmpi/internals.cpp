// Open MPI: ob1's performance variable, and the transport that it holds for each peer.
#include "framework/mpi/adapter/internals.hpp"

#include "framework/mpi/adapter/abi/openmpi/components.hpp"
#include "framework/mpi/adapter/communicators.hpp"
#include "framework/mpi/adapter/tool/access.hpp"

namespace mpitap::mpi {
namespace {

using Pointer = const void*;

/// Read through the layer beneath MPI_T, which needs no tool::Access for each sample.
class UnexpectedLengths {
public:
    UnexpectedLengths() {
        const auto find = foreign_function<int(const char*, const char*, const char*, const char*)>(
            "mca_base_pvar_find");
        if (find == nullptr || allocate_ == nullptr || read_ == nullptr || free_ == nullptr ||
            lock_ == nullptr || unlock_ == nullptr ||
            (index_ = find("ompi", "pml", "ob1", "unexpected_msgq_length")) < 0)
            return;
        if (const tool::Access access; access)
            MPITAP_PMPI(T_pvar_session_create)(&session_);
    }

    bool available() const { return session_ != nullptr; }

    /// One for each rank. No handle is kept, since the library would let it outlive `comm`.
    std::span<const unsigned> of(MPI_Comm comm) {
        void* handle = nullptr;
        int count = 0;
        lock_();
        if (allocate_(session_, index_, &comm, &handle, &count) == 0) {
            lengths_.resize(static_cast<std::size_t>(count));
            if (read_(handle, lengths_.data()) != 0)
                count = 0;
            free_(handle);
        }
        unlock_();
        return {lengths_.data(), static_cast<std::size_t>(count)};
    }

private:
    using Allocate = int(MPI_T_pvar_session, int, void*, void**, int*);
    Allocate* allocate_ = foreign_function<Allocate>("mca_base_pvar_handle_alloc");
    int (*read_)(void*,
                 void*) = foreign_function<int(void*, void*)>("mca_base_pvar_handle_read_value");
    int (*free_)(void*) = foreign_function<int(void*)>("mca_base_pvar_handle_free");
    void (*lock_)() = foreign_function<void()>("ompi_mpit_lock");
    void (*unlock_)() = foreign_function<void()>("ompi_mpit_unlock");
    int index_ = -1;
    MPI_T_pvar_session session_ = nullptr;
    std::vector<unsigned> lengths_;
};

/// The first of `object`'s words that satisfies `wanted`, by its address.
Pointer find_word(Pointer object, auto wanted) {
    constexpr std::size_t most_words = 24;
    for (std::size_t i = 0; object != nullptr && i < most_words; ++i) {
        const auto* address = static_cast<const Pointer*>(object) + i;
        if (const auto word = peek<Pointer>(address); word && wanted(*word))
            return address;
    }
    return nullptr;
}

/// The library's record of a rank of the world, or null. It goes by a name: the job in the low half
/// of a word, and the rank in the high. Ours is the word of our own record that leads back to it.
Pointer proc_of(std::int32_t rank) {
    static const auto look_up = foreign_function<Pointer(std::uint64_t)>("ompi_proc_lookup");
    const Pointer own = peek<Pointer>(global_symbol("ompi_proc_local_proc")).value_or(nullptr);
    const Pointer name = find_word(own, [&](Pointer word) {
        return look_up != nullptr && look_up(reinterpret_cast<std::uint64_t>(word)) == own;
    });
    const auto job = peek<std::uint32_t>(name);
    return job && rank >= 0 ? look_up(*job | static_cast<std::uint64_t>(rank) << 32) : nullptr;
}

/// The module that carries first fragments to `proc`. The layouts are private, so each step is
/// found by the class that every Open MPI object starts with, and a failure gives null.
Pointer eager_transport(Pointer proc) {
    static const Pointer endpoint_class = global_symbol("mca_bml_base_endpoint_t_class");
    static const Pointer array_class = global_symbol("mca_bml_base_btl_array_t_class");
    if (endpoint_class == nullptr || array_class == nullptr)
        return nullptr;
    const Pointer slot =
        find_word(proc, [](Pointer word) { return peek<Pointer>(word) == endpoint_class; });
    const Pointer array = find_word(peek<Pointer>(slot).value_or(nullptr),
                                    [](Pointer word) { return word == array_class; });
    // After the object's head come three sizes and the elements: flags, a weight, the module.
    constexpr std::size_t size_at = 16, elements_at = 40, module_at = 8;
    if (peek<std::size_t>(array, size_at).value_or(0) == 0)
        return nullptr;
    return peek<Pointer>(peek<Pointer>(array, elements_at).value_or(nullptr), module_at)
        .value_or(nullptr);
}

class OpenMpi final : public Internals {
public:
    void prepare_to_count() override { counting_ = true; }

    void started(const Job& job) override {
        rank_ = job.rank;
        if (counting_)
            lengths_.emplace();
    }

    bool can_count_unexpected() const override { return lengths_ && lengths_->available(); }

    std::optional<std::int64_t> count(const Visit& visit) override {
        std::int64_t total = 0;
        communicators::for_each_in_use([&](const Comm& comm) {
            auto* handle = handle_from<MPI_Comm>(comm.row->handle);
            // The variable takes an intercommunicator's local size for its remote one.
            everything_ = everything_ && comm.local->size == comm.size;
            if (comm.local->size > comm.size || MPITAP_PMPI(Comm_f2c)(comm.proof_of_life) != handle)
                return;
            for (std::int32_t rank = 0; const unsigned length : lengths_->of(handle)) {
                if (length != 0)
                    visit({comm.label, comm.peer(rank), length});
                total += length;
                ++rank;
            }
        });
        return total;
    }

    bool counts_everything() const override { return everything_; }

    Route route(const Message& message) override {
        const Pointer transport = eager_transport(proc_of(message.peer));
        const std::string name = component_name(peek<Pointer>(transport).value_or(nullptr));
        if (!name.empty()) {
            // The limit counts the largest of ob1's headers, which grew with sessions.
            const std::int64_t header = library_symbol("PMPI_Session_init") != nullptr ? 80 : 56;
            return {name == "vader" || name == "sm" || name == "smcuda" ? "shm" : name,
                    Basis::measured, peek<std::int64_t>(transport, 8).value_or(header) - header,
                    true};
        }
        if (message.peer == rank_)
            return {"self", Basis::derived};
        const std::string layer = component_name(global_symbol("mca_pml_base_selected_component"));
        return layer == "ucx" ? Route{layer, Basis::derived} : Route{};
    }

private:
    bool counting_ = false;
    std::atomic<bool> everything_ = true;
    std::int32_t rank_ = 0;
    std::optional<UnexpectedLengths> lengths_;
};

} // namespace

Internals& internals() {
    static auto& instance = *new OpenMpi;
    return instance;
}

int abi::proof_of_life(MPI_Comm comm) {
    return MPITAP_PMPI(Comm_c2f)(comm);
}

} // namespace mpitap::mpi
