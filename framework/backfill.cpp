// What GCC's code needs of a libstdc++ newer than GCC 12's. A program may bring such an old one,
// and the loader would then refuse every library of ours that asked for these.
#include <cxxabi.h>
#include <exception>
#include <string>

template void std::string::_M_replace_cold(char*, size_type, const char*, size_type, size_type);

// NOLINTNEXTLINE(bugprone-reserved-identifier): the compiler calls it by this name.
extern "C" [[noreturn]] void __cxa_call_terminate(void* thrown) noexcept {
    if (thrown != nullptr)
        abi::__cxa_begin_catch(thrown);
    std::terminate();
}
