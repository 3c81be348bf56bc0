/// @file
/// The `clock` framework: where ticks come from. Their rate is measured, not declared.
#pragma once

#include <mpitap/component.hpp>

namespace mpitap {

class Clock : public Component {
public:
    using Read = std::int64_t (*)() noexcept;

    virtual Read reader() const = 0;

    /// True if reader() is `rdtsc`, which the wrappers then inline.
    virtual bool is_time_stamp_counter() const { return false; }
};

} // namespace mpitap
