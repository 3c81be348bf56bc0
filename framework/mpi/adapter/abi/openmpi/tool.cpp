// Open MPI's MPI_T. MPI_T_init_thread would open every component, which can take 200 ms, and would
// set the program's thread level. MPI_Init has registered the variables of the components in use,
// and all that the other calls check is a count of users. So we only raise that count.
#include "framework/mpi/adapter/abi/openmpi/components.hpp"
#include "framework/mpi/adapter/tool/access.hpp"

#include <pthread.h>
#include <set>

namespace mpitap::mpi::tool {
namespace {

std::uint32_t* users() {
    static auto* const count = static_cast<std::uint32_t*>(global_symbol("ompi_mpit_init_count"));
    return count;
}

/// Whether the variable is of `framework`, but not of its component `in_use`.
bool is_of_another(std::string_view variable, const std::string& framework,
                   const std::string& in_use) {
    return variable.starts_with(framework + "_") &&
           !variable.starts_with(framework + "_" + in_use + "_");
}

std::string selected_mtl() {
    static const void* selected = global_symbol("ompi_mtl_base_selected_component");
    return component_name(peek<const void*>(selected).value_or(nullptr));
}

/// A component names its new windows, as in "rdma window 3".
std::string component_of(MPI_Win window) {
    std::array<char, MPI_MAX_OBJECT_NAME> name{};
    int length = 0;
    MPITAP_PMPI(Win_get_name)(window, name.data(), &length);
    return {name.data(), std::strcspn(name.data(), " ")};
}

/// ob1 takes an intercommunicator's local size for its remote one.
bool has_fewer_peers_than_members(MPI_Comm comm) {
    int inter = 0, local = 0, remote = 0;
    MPITAP_PMPI(Comm_test_inter)(comm, &inter);
    if (inter == 0)
        return false;
    MPITAP_PMPI(Comm_size)(comm, &local);
    MPITAP_PMPI(Comm_remote_size)(comm, &remote);
    return remote < local;
}

std::optional<std::size_t> size_of_text(const char* text) {
    constexpr std::size_t aligned = 256; // So that no piece crosses into another page.
    std::array<char, aligned> piece{};
    for (std::size_t size = 0;;) {
        const std::size_t part = aligned - reinterpret_cast<std::uintptr_t>(text + size) % aligned;
        if (!read_safely(text + size, piece.data(), part))
            return std::nullopt;
        size += part;
        if (std::memchr(piece.data(), 0, part) != nullptr)
            return size;
    }
}

/// The variables of a library that components share, opal_common_NAME_*, stay registered when it
/// is unloaded, and another may be loaded in its place. Their synonyms come later in the list.
bool was_unloaded(int index, const void* storage) {
    constexpr std::string_view prefix = "opal_common_";
    static auto& stale = *new std::set<const void*>;
    std::array<char, 64> buffer{};
    int length = buffer.size();
    MPI_Datatype type{};
    MPITAP_PMPI(T_cvar_get_info)
    (index, buffer.data(), &length, nullptr, &type, nullptr, nullptr, nullptr, nullptr, nullptr);
    if (const std::string_view name = buffer.data(); name.starts_with(prefix)) {
        const std::string owner(name.substr(0, name.find('_', prefix.size())));
        const std::string file = "mca_common_" + owner.substr(prefix.size());
        if (runtime::LoadedObject::find([&](const runtime::LoadedObject& object) {
                return std::strstr(object.path(), file.c_str()) != nullptr ||
                       object.symbol(owner.c_str()) != nullptr;
            }))
            stale.erase(storage);
        else
            stale.insert(storage);
    }
    return stale.contains(storage);
}

std::span<const char> stack_of_this_thread() {
    pthread_attr_t attributes;
    void* lowest = nullptr;
    std::size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
    }
    return {static_cast<const char*>(lowest), size};
}

/// Some, such as mpi_ft_verbose, are kept in a local of the function that registered them. They are
/// first read by the thread that started MPI, and so ran that function.
bool was_on_stack(int index, const void* storage) {
    static auto& transient = *new std::set<int>;
    thread_local const auto stack = stack_of_this_thread();
    if (storage >= stack.data() && storage < stack.data() + stack.size())
        transient.insert(index);
    return transient.contains(index);
}

} // namespace

Access::Access() : granted_(users() != nullptr) {
    if (granted_)
        ++*users();
}

Access::~Access() {
    if (granted_)
        --*users();
}

void before_program_starts() {}

bool is_started_by_library() {
    return false;
}

MPI_T_pvar_handle all_handles() {
    return MPI_T_PVAR_ALL_HANDLES;
}

/// A component that was registered for a tool and is not in use still offers its variables, and
/// reads them from memory that is not there or is another's.
bool can_bind(const PerformanceVariable& variable, std::int64_t handle) {
    static const void* monitoring = global_symbol("mca_common_monitoring_enabled");
    if (variable.name.contains("_monitoring_"))
        return peek<int>(monitoring).value_or(0) != 0;
    if (variable.binding == VariableBinding::window)
        return !is_of_another(variable.name, "osc", component_of(handle_from<MPI_Win>(handle)));
    if (variable.binding == VariableBinding::communicator &&
        has_fewer_peers_than_members(handle_from<MPI_Comm>(handle)))
        return false;
    static const std::string mtl = selected_mtl();
    return !is_of_another(variable.name, "mtl", mtl);
}

std::function<bool()> existence_of(VariableBinding binding, std::int64_t handle) {
    if (auto* comm = handle_from<MPI_Comm>(handle); binding == VariableBinding::communicator)
        return [comm, number = MPITAP_PMPI(Comm_c2f)(comm)] {
            return MPITAP_PMPI(Comm_f2c)(number) == comm;
        };
    if (auto* window = handle_from<MPI_Win>(handle); binding == VariableBinding::window)
        return [window, number = MPITAP_PMPI(Win_c2f)(window)] {
            return MPITAP_PMPI(Win_f2c)(number) == window;
        };
    return [] { return true; };
}

/// Starting any of the monitoring variables switches all of them on, for every session.
int start_unnoticed(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
    static auto* const monitoring =
        static_cast<int*>(global_symbol("mca_common_monitoring_current_state"));
    const int before = monitoring != nullptr ? *monitoring : 0;
    const int result = MPITAP_PMPI(T_pvar_start)(session, handle);
    if (monitoring != nullptr)
        *monitoring = before;
    return result;
}

/// A text is copied whole, whatever the count. A variable may outlive the component that holds it.
std::optional<std::size_t> room_for_control(int index, bool is_text) {
    static const auto locate =
        foreign_function<int(int, const void*, void*, void*)>("mca_base_var_get_value");
    const void* storage = nullptr;
    if (locate == nullptr || locate(index, &storage, nullptr, nullptr) != 0 ||
        was_unloaded(index, storage) || was_on_stack(index, storage) || !peek<char>(storage))
        return std::nullopt;
    const char* text = is_text ? peek<const char*>(storage).value_or(nullptr) : nullptr;
    return text != nullptr ? size_of_text(text) : 0;
}

std::optional<std::string> text_in_effect(const std::string& /*name*/) {
    return std::nullopt;
}

} // namespace mpitap::mpi::tool
