#pragma once

#include <mpitap/trace.hpp>

namespace mpitap::waits {

enum class Why : std::uint8_t { late_sender, late_receiver, collective, rma, flush };
constexpr std::string_view words_of(Why /*tag*/) {
    return "late_sender,late_receiver,collective,rma,flush";
}

/// The thread in `call` could not go on until another entered `cause`.
struct Wait {
    std::int64_t until() const { return std::min(cause.began, call.waiting_until); }
    std::int64_t length() const { return until() - call.waiting_since; }

    Why why;
    trace::Step call;
    trace::Step cause;
};

} // namespace mpitap::waits
