// The processor's time-stamp counter.
#include <mpitap/clock.hpp>

#include <cpuid.h>
#include <fstream>
#include <x86intrin.h>

namespace {

class Tsc final : public mpitap::Clock {
public:
    Read reader() const override {
        return []() noexcept { return static_cast<std::int64_t>(__rdtsc()); };
    }
    bool is_time_stamp_counter() const override { return true; }
};

std::string obstacle() {
    constexpr unsigned power_management_leaf = 0x80000007, invariant_bit = 1U << 8;
    unsigned a = 0, b = 0, c = 0, features = 0;
    if (__get_cpuid(power_management_leaf, &a, &b, &c, &features) == 0 ||
        (features & invariant_bit) == 0)
        return "the processor's counter is not invariant";
    // The kernel withdraws a counter that it has seen differ between cores.
    std::ifstream sources("/sys/devices/system/clocksource/clocksource0/available_clocksource");
    for (std::string source; sources >> source;)
        if (source == "tsc")
            return {};
    return "the kernel does not trust the counter";
}

} // namespace

MPITAP_COMPONENT(clock, tsc){.version = MPITAP_VERSION,
                             .description = "The time-stamp counter, where it is invariant",
                             .priority = 80,
                             .obstacle = obstacle,
                             .create = mpitap::create<Tsc>};
