// One performance variable on record: its gauges, its rows and its curve in the event log.
#pragma once

#include "rows.hpp"

#include <mpitap/host.hpp>

#include <map>

namespace mpitap::mpit {

/// Not for two threads at once.
class Recorded {
public:
    Recorded(Host& host, PerformanceVariable about, Offered& entry);

    const PerformanceVariable& about() const { return about_; }

    /// `object` is null for a variable that is bound to none. A null `gauge` does nothing.
    void attach(const Communicator* object, std::unique_ptr<Gauge> gauge);
    /// After a last sample.
    void detach(const Communicator* object, bool counted);
    void detach_all() { bound_.clear(); }

    /// Unless it is `counted`, what has happened since the last sample is passed over.
    void sample(std::int64_t at, bool counted);

private:
    struct Bound {
        std::unique_ptr<Gauge> gauge;
        Label label;
        std::vector<double> seen{};
        std::vector<Figure*> rows{}; ///< Null for an element that has none yet.
    };

    bool sample(Bound& bound, std::int64_t at, bool counted);
    Figure& row_for(Label label, std::int32_t element);
    void draw_curve();

    Host& host_;
    PerformanceVariable about_;
    Offered& entry_;
    std::map<const Communicator*, Bound> bound_;
    std::map<std::pair<Label, std::int32_t>, Figure*> rows_;
    std::vector<double> values_;
    double accumulated_ = 0;

    std::string curve_name_;
    Column curve_column_;
    Table curve_table_;
    Notes curve_;
    double drawn_ = not_read;
};

} // namespace mpitap::mpit
