// How deep each rank's queues were over time, by the pairs.
#pragma once

#include <mpitap/trace.hpp>

#include <map>

namespace mpitap::matching {

/// A message is unexpected from its send until its receive is posted, and a receive is posted until
/// its message is sent. Both are counted at evenly spaced moments.
class Depths final : public trace::Listener {
public:
    explicit Depths(std::int64_t duration) : step_(duration / moments + 1) {}

    void on_pair(const trace::Pair& pair) override {
        if (!pair.sent || (!pair.posted && pair.doubt != trace::Doubt::none))
            return;
        const std::int64_t sent = moment_after(pair.sent.began);
        const std::int64_t posted = pair.posted ? moment_after(pair.posted.began) : moments + 1;
        if (sent == posted)
            return;
        auto& changes = changes_[pair.receiver];
        const auto queue = sent < posted ? &Change::unexpected : &Change::posted;
        ++(changes[std::min(sent, posted)].*queue);
        --(changes[std::max(sent, posted)].*queue);
    }

    /// Rows of rank, time and the two depths, wherever those change.
    void fill(Sheet& sheet) const {
        for (const auto& [rank, changes] : changes_)
            for (Change depth; const auto& [moment, change] : changes) {
                depth = {depth.posted + change.posted, depth.unexpected + change.unexpected};
                if (moment <= moments && (change.posted != 0 || change.unexpected != 0))
                    sheet.add({std::int64_t{rank}, static_cast<double>(moment * step_) / 1e9,
                               depth.posted, depth.unexpected});
            }
    }

private:
    static constexpr std::int64_t moments = 2000;

    struct Change {
        std::int64_t posted = 0, unexpected = 0;
    };

    std::int64_t moment_after(std::int64_t time) const {
        return std::clamp<std::int64_t>(time / step_ + 1, 0, moments);
    }

    std::int64_t step_;
    std::map<std::int32_t, std::map<std::int64_t, Change>> changes_;
};

} // namespace mpitap::matching
