/// @file
/// The `clock` framework: where ticks come from. Their rate is measured, not declared.
#pragma once

#include <mpitap/component.hpp>

namespace mpitap {

/// Reads the selected clock, as cheaply as it can be read.
struct Ticker {
    /// The time now, in ticks.
    [[gnu::always_inline]] std::int64_t operator()() const {
        if (read == nullptr) [[likely]]
            return static_cast<std::int64_t>(__builtin_ia32_rdtsc());
        return read();
    }

    std::int64_t (*read)() noexcept = nullptr; ///< Null for the time-stamp counter.
};

/// A source of ticks that never go back, and that all threads share.
class Clock : public Component {
public:
    using Read = std::int64_t (*)() noexcept;

    /// The function that reads it, from any thread.
    virtual Read reader() const = 0;

    /// True if reader() is `rdtsc`, which the wrappers then inline.
    virtual bool is_time_stamp_counter() const { return false; }
};

} // namespace mpitap
