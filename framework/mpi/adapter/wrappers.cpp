// A wrapper for every function in this ABI's mpi.h, from its prototype and its line in calls.txt.
#include "framework/mpi/adapter/detour.hpp"
#include "framework/mpi/adapter/meanings/file.hpp"
#include "framework/mpi/adapter/meanings/rma.hpp"
#include "framework/mpi/adapter/meanings/simple.hpp"

namespace mpitap::mpi {
namespace {

template <int Number, class What, class Signature>
struct Wrapper;

template <int Number, class What, class Result, class... Arguments>
struct Wrapper<Number, What, Result(Arguments...)> {
    /// Calls nothing before the library: whatever needs more leaves by the detour, and returns.
    static Result wrapper(Arguments... arguments) {
        runtime::Thread& thread = *runtime::Thread::current;
        const std::uint64_t key = thread.key_of(__builtin_return_address(0), Number);
        runtime::CallSite* site = thread.sites.find(key);
        if (site == nullptr) [[unlikely]] {
            site = thread.handed;
            if (site == nullptr || runtime::SiteKey::function(site->key) != Number ||
                ((key & runtime::SiteKey::detour) != 0 && site->now->waiting != Waiting::entering))
                return take_detour(key, arguments...);
            thread.handed = nullptr;
        }
        runtime::CurrentCall& now = *site->now;
        if (now.waiting == Waiting::outside) [[likely]] {
            now.entered_at.ticks = Ticker{}();
            if (site->enter_is_due(now.entered_at.ticks)) [[unlikely]]
                return take_detour((thread.handed = site)->key, arguments...);
        } else if (now.waiting != Waiting::entering) {
            return take_detour((thread.handed = site)->key, arguments...);
        }
        Call call(*site, now);
        return static_cast<Result>(What::run(call, arguments...));
    }

    MPITAP_INLINE static Result take_detour(std::uint64_t key, Arguments... arguments) {
        return reinterpret_cast<Result (*)(double, Arguments...)>(detour)(
            std::bit_cast<double>(key), arguments...);
    }
};

/// MPI_Pcontrol, with as many further arguments as registers hold.
template <int Number, class What>
struct Wrapper<Number, What, int(int, ...)>
    : Wrapper<Number, What, int(int, Word, Word, Word, Word, Word)> {};

template <int Number, class Signature, class What>
Function describe(Kind kind) {
    return {kind,
            reinterpret_cast<void*>(&Wrapper<Number, What, Signature>::wrapper),
            What::plain,
            What::waiting,
            What::essential,
            What::changed_type};
}

} // namespace

std::span<const Function> describe_functions() {
    std::size_t count = 0;
    while (entry->stubs[count].function == count)
        ++count;
    const std::span all(new Function[count], count);
#define MPITAP_WRAPPER(number, name, kind, ...)                                                    \
    all[number] = describe<number, decltype(name), __VA_ARGS__>(Kind::kind);
#include "wrappers.def"
#undef MPITAP_WRAPPER
    return all;
}

} // namespace mpitap::mpi
