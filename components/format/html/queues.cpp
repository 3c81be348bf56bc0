#include "views.hpp"

namespace mpitap::html {
namespace {

Exhibit peaks_of(Run& run) {
    Exhibit view{{.name = "queues", .fields = named({"rank", "queue", "peak", "basis", "site"})}};
    for (const Record& row : run.records("queues.depth"))
        view.sheet.rows.push_back(
            {row["rank"], row["queue"], row["peak"], row["basis"], row["peak_site"]});
    return view;
}

/// The deepest of each queue on any rank, in each slice of the run.
class Deepest {
public:
    explicit Deepest(std::int64_t duration) : step_(duration / slices + 1), rows_(slices) {}

    /// A row of matching.depth holds until the rank's next.
    void add(const Record& row) {
        const auto slice = std::clamp<std::int64_t>(
            static_cast<std::int64_t>(number(row["at"]) * 1e9) / step_, 0, slices - 1);
        hold_until(row.rank() == rank_ ? slice : slices - 1);
        rank_ = row.rank();
        since_ = slice;
        depths_ = {integer(row["posted"]), integer(row["unexpected"])};
    }

    Exhibit finish() {
        hold_until(slices - 1);
        Exhibit view{
            .sheet = {.name = "queues_over_time",
                      .fields = named({"posted", "posted_rank", "unexpected", "unexpected_rank"})},
            .facts = {{"step", step_}}};
        for (const auto& [posted, unexpected] : rows_)
            view.sheet.rows.push_back(
                {posted.depth, posted.rank, unexpected.depth, unexpected.rank});
        return view;
    }

private:
    static constexpr std::int64_t slices = 1000;

    struct Peak {
        std::int64_t depth = 0;
        Value rank{};
    };

    void hold_until(std::int64_t last) {
        for (std::size_t queue = 0; queue < depths_.size(); ++queue)
            for (std::int64_t slice = since_; slice <= last && depths_[queue] > 0; ++slice)
                if (Peak& peak = rows_[static_cast<std::size_t>(slice)][queue];
                    depths_[queue] > peak.depth)
                    peak = {depths_[queue], rank_};
    }

    std::int64_t step_;
    std::vector<std::array<Peak, 2>> rows_;
    std::int64_t rank_ = -1, since_ = 0;
    std::array<std::int64_t, 2> depths_{};
};

} // namespace

void add_queues(Page& page, Run& run) {
    if (Exhibit peaks = peaks_of(run); !peaks.sheet.rows.empty())
        page.views.push_back(std::move(peaks));
    if (run.trace() == nullptr)
        return;
    Deepest deepest(run.trace()->duration());
    bool any = false;
    run.read_in_parts("matching.depth", [&](const Sheet& sheet, Part /*part*/) {
        any |= !sheet.rows.empty();
        for (const auto& row : sheet.rows)
            deepest.add({sheet, row});
    });
    if (any)
        page.views.push_back(deepest.finish());
}

} // namespace mpitap::html
