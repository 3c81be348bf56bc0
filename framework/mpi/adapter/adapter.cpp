// The adapter's face to the entry library.
#include "framework/mpi/adapter/callers.hpp"
#include "framework/mpi/adapter/detour.hpp"
#include "framework/mpi/adapter/handled_errors.hpp"
#include "framework/mpi/adapter/tool/stand_ins.hpp"

namespace mpitap::mpi {
namespace {

bool is_wrapped(const Function& function) {
    return function.wrapper != nullptr && (function.essential || process->wants(function.kind));
}

void* wrapper_for(int number) {
    const Function& function = functions[static_cast<std::size_t>(number)];
    return is_wrapped(function) ? function.wrapper : nullptr;
}

void* stand_in(int stub, void* next) {
    return tool::stand_in(stub, handled_errors::stand_in(stub, next));
}

bool wraps_fortran(int number) {
    const auto stub = static_cast<std::size_t>(number);
    fortran_targets[stub] = entry->next(number);
    return is_wrapped(functions[entry->stubs[stub].function]) &&
           guarded([&] { follow_binding(fortran_targets[stub]); });
}

void prepare() {
    abi::prepare();
    functions = describe_functions();
    fortran_targets = {new void*[entry->stubs.size()], entry->stubs.size()};
}

} // namespace
} // namespace mpitap::mpi

extern "C" [[gnu::visibility("default")]] const mpitap::mpi::Adapter*
mpitap_open_adapter(const mpitap::mpi::EntryLibrary& entry_library) noexcept {
    using namespace mpitap::mpi;
    static const Adapter adapter{wrapper_for, stand_in, wraps_fortran, fortran_wrapper,
                                 [] { process->recheck_sites(); }};
    entry = &entry_library;
    process = mpitap::runtime::Runtime::instance();
    return process != nullptr && guarded(prepare) ? &adapter : nullptr;
}
