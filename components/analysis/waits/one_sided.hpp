// Waiting in one-sided synchronisation. The log does not say who is in an epoch's group or holds a
// lock, so a wait is told by what another rank did on the same window just before it ended.
#pragma once

#include "progress.hpp"

namespace mpitap::waits {

class OneSided {
public:
    OneSided(Blame& blame, Progress& progress) : blame_(blame), progress_(progress) {}

    /// For an access or a synchronisation.
    void see(const trace::Event& event, const trace::Step& call) {
        const auto step = event.type == trace::Event::Type::access ? Step::other : event.step();
        std::erase_if(open_, [&](const Open& open) { return open.call.ended < call.began; });
        for (const Open& open : open_)
            if (open.window == event.communicator && releases(step, event.peer, call, open))
                blame_.offer(Why::rma, open.call, call);
        if (step != Step::fence && step != Step::post && blame_.is_long(call))
            open_.push_back({call, event.communicator, event.peer, step});
        if (!is_active(step))
            progress_.add(Why::rma, call, event.peer);
    }

private:
    using Step = Synchronize::Step;

    /// A call that is still going on. An access has the step `other`.
    struct Open {
        trace::Step call;
        std::int64_t window;
        std::int32_t target;
        Step step;
    };

    static bool is_active(Step step) { return step <= Step::complete; }

    static bool releases(Step step, std::int32_t target, const trace::Step& call,
                         const Open& open) {
        if (step == Step::post)
            return open.step == Step::start || open.step == Step::complete ||
                   open.step == Step::other;
        if (step == Step::complete)
            return open.step == Step::wait;
        return (step == Step::unlock || step == Step::unlock_all) && !is_active(open.step) &&
               (target == open.target || target == any_peer || open.target == any_peer) &&
               soon_after(open.call.ended - call.ended, call.began - open.call.waiting_since);
    }

    Blame& blame_;
    Progress& progress_;
    std::vector<Open> open_;
};

} // namespace mpitap::waits
