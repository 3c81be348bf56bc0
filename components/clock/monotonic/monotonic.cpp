// The kernel's monotonic clock.
#include <mpitap/clock.hpp>

#include <ctime>

namespace {

class Monotonic final : public mpitap::Clock {
public:
    Read reader() const override {
        return []() noexcept -> std::int64_t {
            timespec time;
            clock_gettime(CLOCK_MONOTONIC, &time);
            return time.tv_sec * 1'000'000'000 + time.tv_nsec;
        };
    }
};

} // namespace

MPITAP_COMPONENT(clock, monotonic){.version = MPITAP_VERSION,
                                   .description = "CLOCK_MONOTONIC: slower, and always there",
                                   .priority = 20,
                                   .create = mpitap::create<Monotonic>};
