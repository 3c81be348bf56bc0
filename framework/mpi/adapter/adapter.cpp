// The adapter's face to the entry library, and the one wrapper for all Fortran names.
#include "framework/mpi/adapter/call.hpp"

#include <bit>

namespace mpitap::mpi {
namespace {

/// Where each wrapped Fortran stub goes on to.
std::span<void*> fortran_targets;

bool is_wrapped(const Function& function) {
    return function.wrapper != nullptr && (function.essential || process->wants(function.kind));
}

void* wrapper_for(int number) {
    const Function& function = functions[static_cast<std::size_t>(number)];
    return is_wrapped(function) ? function.wrapper : nullptr;
}

bool wraps_fortran(int number) {
    const auto stub = static_cast<std::size_t>(number);
    fortran_targets[stub] = entry->next(number);
    return is_wrapped(functions[entry->stubs[stub].function]) &&
           guarded([&] { follow_binding(fortran_targets[stub]); });
}

/// Arguments are passed on unread. A plain call is timed here. Any other is only noted, for the C
/// wrapper that the binding is about to reach with the arguments converted.
template <class... Words>
Word fortran_wrapper(double stub_bits, Words... arguments) {
    const auto stub = std::bit_cast<std::uint64_t>(stub_bits);
    const auto next = reinterpret_cast<Word (*)(Words...)>(fortran_targets[stub]);
    const int number = entry->stubs[stub].function;
    runtime::CallSite* site = route(__builtin_return_address(0), number, static_cast<int>(stub)).site;
    if (site == nullptr)
        return next(arguments...);
    if (const Function& function = functions[static_cast<std::size_t>(number)]; function.plain) {
        Call call(*site);
        return call.finish(call.time(function.waiting, [&] { return next(arguments...); }));
    }
    runtime::Thread& thread = *runtime::Thread::current;
    thread.noted = site;
    const Word result = next(arguments...);
    if (thread.noted == nullptr) [[likely]]
        return result;
    // The binding had nothing to ask of the library, as with an empty list of requests.
    thread.noted = nullptr;
    Call call(*site);
    return call.finish(call.time(Waiting::nothing, [&] { return result; }));
}

/// The longest, MPI_Rget_accumulate, has 14. Reading past the real ones on the stack is harmless.
template <std::size_t... Index>
void* fortran_wrapper_for(std::index_sequence<Index...> /*arguments*/) {
    return reinterpret_cast<void*>(&fortran_wrapper<decltype(Word{Index})...>);
}
constexpr std::size_t most_fortran_arguments = 14;

} // namespace
} // namespace mpitap::mpi

extern "C" [[gnu::visibility("default")]] const mpitap::mpi::Adapter*
mpitap_open_adapter(const mpitap::mpi::EntryLibrary& entry_library) noexcept {
    using namespace mpitap::mpi;
    static const Adapter adapter{
        wrapper_for, wraps_fortran,
        fortran_wrapper_for(std::make_index_sequence<most_fortran_arguments>{})};
    entry = &entry_library;
    process = mpitap::runtime::Runtime::instance();
    const auto prepare = [] {
        abi::prepare();
        functions = describe_functions();
        fortran_targets = {new void*[entry->stubs.size()], entry->stubs.size()};
    };
    return process != nullptr && guarded(prepare) ? &adapter : nullptr;
}
