/// @file
/// The `clock` framework: where ticks come from. Their rate is measured, not declared.
#pragma once

#include <mpitap/component.hpp>

namespace mpitap {

/// Reads the selected clock, as cheaply as it can be read.
struct Ticker {
    [[gnu::always_inline]] std::int64_t operator()() const {
        if (read == nullptr) [[likely]]
            return static_cast<std::int64_t>(__builtin_ia32_rdtsc());
        return read();
    }

    std::int64_t (*read)() noexcept = nullptr; ///< Null for the time-stamp counter.
};

class Clock : public Component {
public:
    using Read = std::int64_t (*)() noexcept;

    virtual Read reader() const = 0;

    /// True if reader() is `rdtsc`, which the wrappers then inline.
    virtual bool is_time_stamp_counter() const { return false; }
};

} // namespace mpitap
