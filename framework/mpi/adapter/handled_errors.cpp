#include "framework/mpi/adapter/handled_errors.hpp"

#include "framework/runtime/loaded_object.hpp"

namespace mpitap::mpi::handled_errors {
namespace {

/// Enough for any error handler, and any function that creates one.
using Callback = Word(Word, Word, Word, Word);
using Action = Word(Callback* target, Word, Word, Word, Word);

struct Relay {
    Action* action;
    Callback* target;
    bool operator==(const Relay&) const = default;
};

/// A handler gets no context, so each relay needs a function of its own. mpi4py can use 128.
constinit std::array<Relay, 256> relays{};

template <std::size_t Index>
Word relay(Word first, Word second, Word third, Word fourth) {
    return relays[Index].action(relays[Index].target, first, second, third, fourth);
}

/// A function that has `action` call `target`.
void* in_front_of(void* target, Action* action) noexcept {
    static constexpr auto functions = []<std::size_t... Index>(std::index_sequence<Index...>) {
        return std::array{relay<Index>...};
    }(std::make_index_sequence<relays.size()>{});
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    const Relay wanted{action, reinterpret_cast<Callback*>(target)};
    for (std::size_t i = 0; i < relays.size(); ++i)
        if (relays[i] == wanted || relays[i] == Relay{}) {
            relays[i] = wanted;
            return reinterpret_cast<void*>(functions[i]);
        }
    guarded([] { process->warn("with so many error handlers, a failed call may count as done"); });
    return target;
}

/// The standard's handlers get the code's address, and those of MPICH's MPIX_*_x get the code.
template <bool ByValue>
Word handle(Callback* handler, Word object, Word code, Word third, Word fourth) {
    const int error = ByValue ? static_cast<int>(code) : *reinterpret_cast<const int*>(code);
    const Word result = handler(object, code, third, fourth);
    outcome.handled = error;
    return result;
}

template <bool ByValue>
Word create(Callback* creator, Word handler, Word second, Word third, Word fourth) {
    // In this order: once call_wrapper() has changed a site, no call may reach that directly.
    process->always_detour();
    are_watched = true;
    if (auto* function = reinterpret_cast<void*>(handler))
        handler = reinterpret_cast<Word>(in_front_of(function, handle<ByValue>));
    return creator(handler, second, third, fourth);
}

/// By functions that came with MPICH 4.3 and with the standard ABI.
bool may_hide_errors() {
    return library_symbol("MPIX_Comm_create_errhandler_x") != nullptr ||
           library_symbol("MPI_Abi_get_version") != nullptr;
}

bool creates_handler(std::string_view name) {
    return name.contains("_create_errhandler") || name.ends_with("_Errhandler_create");
}

void* watched_creator(std::string_view name, void* creator) {
    return in_front_of(creator, name.ends_with("_x") ? create<true> : create<false>);
}

/// A Fortran binding creates its handlers by names that have no stub.
void follow_creators(const runtime::LoadedObject& binding) {
    binding.for_each_import([&](const runtime::LoadedObject::Import& import) {
        if (const std::string_view name = import.name;
            creates_handler(name) && (name.starts_with("PMPI_") || name.starts_with("MPIX_")))
            if (void* creator = library_symbol(import.name))
                binding.store(import.slot, watched_creator(name, creator));
    });
}

} // namespace

void* stand_in(int stub, void* next) {
    const std::uint16_t function = entry->stubs[static_cast<std::size_t>(stub)].function;
    const std::string_view name = entry->stubs[function].name.data();
    if (!creates_handler(name) || !may_hide_errors())
        return next;
    if (stub == function)
        return watched_creator(name, next);
    if (const auto binding = runtime::LoadedObject::containing(next))
        follow_creators(*binding);
    return next;
}

} // namespace mpitap::mpi::handled_errors
