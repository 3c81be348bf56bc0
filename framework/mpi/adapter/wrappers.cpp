// A wrapper for every function in this ABI's mpi.h, from its prototype and its line in calls.txt.
#include "framework/mpi/adapter/meanings/file.hpp"
#include "framework/mpi/adapter/meanings/rma.hpp"
#include "framework/mpi/adapter/meanings/simple.hpp"

namespace mpitap::mpi {
namespace {

template <int Number, class What, class Signature>
struct Wrapper;

template <int Number, class What, class Result, class... Arguments>
struct Wrapper<Number, What, Result(Arguments...)> {
    static Result wrapper(Arguments... arguments) {
        const Route way = route(__builtin_return_address(0), Number, Number);
        if (way.site == nullptr) [[unlikely]] {
            const Result result = reinterpret_cast<Result (*)(Arguments...)>(way.next)(arguments...);
            What::after_foreign(arguments...);
            // Never a tail call: if a tool hands the call back, it must be seen to come from here.
            asm volatile("");
            return result;
        }
        Call call(*way.site);
        return static_cast<Result>(What::run(call, arguments...));
    }
};

/// MPI_Pcontrol, with as many further arguments as registers hold.
template <int Number, class What>
struct Wrapper<Number, What, int(int, ...)>
    : Wrapper<Number, What, int(int, Word, Word, Word, Word, Word)> {};

template <int Number, class Signature, class What>
Function describe(Kind kind) {
    return {kind, reinterpret_cast<void*>(&Wrapper<Number, What, Signature>::wrapper), What::plain,
            What::waiting, What::essential};
}

} // namespace

std::span<const Function> describe_functions() {
    std::size_t count = 0;
    while (entry->stubs[count].function == count)
        ++count;
    auto& all = *new std::vector<Function>(count);
#define MPITAP_WRAPPER(number, name, kind, ...)                                                    \
    all[number] = describe<number, decltype(name), __VA_ARGS__>(Kind::kind);
#include "wrappers.def"
#undef MPITAP_WRAPPER
    return all;
}

} // namespace mpitap::mpi
