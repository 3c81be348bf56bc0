#include "framework/mpi/adapter/detour.hpp"

#include "framework/mpi/adapter/call.hpp"
#include "framework/mpi/adapter/handled_errors.hpp"
#include "framework/runtime/loaded_object.hpp"

#include <bit>
#include <unwind.h>

namespace mpitap::mpi {
namespace {

using runtime::CallSite;
using runtime::SiteKey;
using runtime::Thread;

/// Whether one of our frames lies beyond the program's, which it does not after a longjmp.
bool outer_call_is_on_stack() {
    struct Walk {
        runtime::LoadedObject adapter = *runtime::LoadedObject::containing(&functions);
        bool left_adapter = false, found = false;
    } walk;
    _Unwind_Backtrace(
        [](_Unwind_Context* frame, void* data) {
            auto& state = *static_cast<Walk*>(data);
            const bool ours = state.adapter.contains(reinterpret_cast<void*>(_Unwind_GetIP(frame)));
            state.found = ours && state.left_adapter;
            state.left_adapter |= !ours;
            return state.found ? _URC_END_OF_STACK : _URC_NO_REASON;
        },
        &walk);
    return walk.found;
}

[[gnu::noinline, gnu::cold]] bool suspend(Thread& thread) noexcept {
    const std::int64_t outer = thread.call->entered_at.ticks;
    if (std::exchange(thread.confirmed_outer, outer) != outer && !outer_call_is_on_stack())
        thread.call->waiting = Waiting::outside;
    // Even then, as unwinding can fail, and a call that does return needs its entry time.
    return guarded([&] { thread.suspend_call(); });
}

/// Does for any call what a wrapper's first lines do for the commonest.
class Entering {
public:
    MPITAP_INLINE Entering(Thread& thread, CallSite& site) : thread_(thread) {
        if (site.now->waiting != Waiting::outside) [[unlikely]]
            suspended_ = suspend(thread);
        std::int64_t began = site.read_clock();
        if (site.enter_is_due(began)) [[unlikely]] {
            site.emit(Enter{began});
            began = site.read_clock();
        }
        site.now->entered_at.ticks = began;
    }
    Entering(const Entering&) = delete;
    Entering& operator=(const Entering&) = delete;
    MPITAP_INLINE ~Entering() {
        if (suspended_) [[unlikely]]
            thread_.resume_call();
    }

private:
    Thread& thread_;
    bool suspended_ = false;
};

template <class... Words>
Word pass_on_foreign(const Function& function, void* next, Words... arguments) {
    const Word result = call_words(next, arguments...);
    if (function.changed_type >= 0 && static_cast<int>(result) == MPI_SUCCESS)
        datatypes::forget(*reinterpret_cast<MPI_Datatype*>(
            function.changed_type == 0 ? nth<0>(arguments...) : nth<1>(arguments...)));
    return result;
}

/// Each `enter` takes the commonest case and jumps on with the rest, so that it saves few
/// registers and copies no arguments.
struct FromC {
    /// Every call of mpi4py's comes here.
    template <class... Words>
    static Word enter(double key_bits, Words... arguments) {
        const auto key = std::bit_cast<std::uint64_t>(key_bits);
        const int number = SiteKey::function(key);
        Thread& thread = *Thread::current;
        if (python::is_followed(SiteKey::caller(key)) && thread.handed == nullptr)
            if (CallSite* site = thread.sites.find(python_key(thread, number))) {
                thread.handed = site;
                return call_words(functions[static_cast<std::size_t>(number)].wrapper,
                                  arguments...);
            }
        return enter_slowly(key_bits, arguments...);
    }

    template <class... Words>
    [[gnu::noinline]] static Word enter_slowly(double key_bits, Words... arguments) {
        const auto key = std::bit_cast<std::uint64_t>(key_bits);
        const int number = SiteKey::function(key);
        const Function& function = functions[static_cast<std::size_t>(number)];
        const Route way = find_route(SiteKey::caller(key), number);
        if (way.site == nullptr)
            return pass_on_foreign(function, way.next, arguments...);
        Thread& thread = *Thread::current;
        const Entering entering(thread, *way.site);
        way.site->now->waiting = Waiting::entering;
        thread.handed = way.site;
        if (handled_errors::are_watched) [[unlikely]]
            return handled_errors::call_wrapper(function.wrapper, *way.site, arguments...);
        return call_words(function.wrapper, arguments...);
    }
};

/// A plain call is timed here. Any other site is handed to the C wrapper, which the binding is
/// about to reach with the arguments converted.
struct FromFortran {
    template <class... Words>
    static Word enter(double stub_bits, Words... arguments) {
        const auto stub = std::bit_cast<std::uint64_t>(stub_bits);
        const std::uint16_t number = entry->stubs[stub].function;
        const void* caller = __builtin_return_address(0);
        Thread& thread = *Thread::current;
        CallSite* site = thread.sites.find(thread.key_of(caller, number));
        if (site == nullptr || functions[number].plain)
            return enter_slowly(stub_bits, std::bit_cast<double>(caller), arguments...);
        return hand_over(thread, *site, fortran_targets[stub], arguments...);
    }

    template <class... Words>
    [[gnu::noinline]] static Word enter_slowly(double stub_bits, double caller_bits,
                                               Words... arguments) {
        const auto stub = std::bit_cast<std::uint64_t>(stub_bits);
        const auto* caller = std::bit_cast<const void*>(caller_bits);
        const auto next = reinterpret_cast<Word (*)(Words...)>(fortran_targets[stub]);
        const std::uint16_t number = entry->stubs[stub].function;
        CallSite* site = Thread::current->sites.find(Thread::current->key_of(caller, number));
        if (site == nullptr && (site = find_route(caller, static_cast<int>(stub)).site) == nullptr)
            return next(arguments...);
        Thread& thread = *Thread::current;
        if (const Function& function = functions[number]; function.plain)
            return timed(thread, *site, function.waiting, next, arguments...);
        return hand_over(thread, *site, fortran_targets[stub], arguments...);
    }

    MPITAP_INLINE static Word hand_over(Thread& thread, CallSite& site, void* binding,
                                        auto... arguments) {
        thread.handed = &site;
        const Word result = call_words(binding, arguments...);
        if (thread.handed == nullptr) [[likely]]
            return result;
        return count_unreached(thread, site, result);
    }

    /// The binding had nothing to ask of the library, as with an empty list of requests.
    [[gnu::noinline]] static Word count_unreached(Thread& thread, CallSite& site, Word result) {
        thread.handed = nullptr;
        return timed(thread, site, Waiting::nothing, [&] { return result; });
    }

    MPITAP_INLINE static Word timed(Thread& thread, CallSite& site, Waiting waiting, auto function,
                                    auto... arguments) {
        const Entering entering(thread, site);
        Call call(site, *site.now);
        return call.finish(call.invoke_at(function, waiting, arguments...));
    }
};

/// The longest, Fortran's MPI_Rget_accumulate, has 14. Reading the stack past the real ones is
/// harmless.
using MostArguments = std::make_index_sequence<14>;

template <class From, std::size_t... Index>
void* with_words(std::index_sequence<Index...> /*arguments*/) {
    return reinterpret_cast<void*>(&From::template enter<decltype(Word{Index})...>);
}

} // namespace

void* const detour = with_words<FromC>(MostArguments{});
void* const fortran_wrapper = with_words<FromFortran>(MostArguments{});

} // namespace mpitap::mpi
