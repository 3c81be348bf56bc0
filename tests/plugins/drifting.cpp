// A clock of another host. It is 3 s ahead, gains 200 microseconds a second at first, and that
// grows by DRIFT_CHANGE each second. Preloaded, it also gives mpitap that host's system clocks.
#include <mpitap/clock.hpp>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <dlfcn.h>

namespace {

constexpr std::int64_t second = 1'000'000'000;

std::int64_t truly(clockid_t clock) {
    static const auto real =
        reinterpret_cast<decltype(&clock_gettime)>(dlsym(RTLD_NEXT, "clock_gettime"));
    timespec now{};
    real(clock, &now);
    return now.tv_sec * second + now.tv_nsec;
}

std::int64_t drifted(clockid_t clock) {
    static const std::int64_t start = truly(CLOCK_BOOTTIME);
    static const double change = std::strtod(std::getenv("DRIFT_CHANGE"), nullptr);
    const double age = static_cast<double>(truly(CLOCK_BOOTTIME) - start) / second;
    return truly(clock) + 3 * second +
           static_cast<std::int64_t>((200e-6 + change * age / 2) * age * second);
}

class Drifting final : public mpitap::Clock {
public:
    Read reader() const override {
        return []() noexcept { return drifted(CLOCK_MONOTONIC); };
    }
};

} // namespace

extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
    Dl_info caller{};
    static const bool command = std::strcmp(program_invocation_short_name, "mpitap") == 0;
    const bool ours = command ? clock == CLOCK_REALTIME
                              : clock != CLOCK_BOOTTIME &&
                                    dladdr(__builtin_return_address(0), &caller) != 0 &&
                                    std::strstr(caller.dli_fname, "libmpitap-runtime") != nullptr;
    const std::int64_t now = ours ? drifted(clock) : truly(clock);
    *time = {now / second, now % second};
    return 0;
}

MPITAP_COMPONENT(clock, drifting){
    .version = "1", .description = "For tests", .priority = 0, .create = mpitap::create<Drifting>};
