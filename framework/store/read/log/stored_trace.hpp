// A run's event logs.
#pragma once

#include "framework/store/read/decode.hpp"
#include "framework/store/read/log/clock_file.hpp"
#include "framework/store/read/log/timeline.hpp"

#include <unordered_map>

namespace mpitap::store {

class ClockFit;

class StoredTrace final : public trace::Trace {
public:
    /// `decoder_of` gives each rank's. With no streams, there is no trace.
    StoredTrace(std::span<const Rank> ranks, std::function<Decoder(const Rank&)> decoder_of);

    std::span<const trace::Stream> streams() const override { return streams_; }
    std::span<const trace::Place> places() const override { return places_; }
    std::int64_t duration() override;
    std::string_view communicator_name(std::int64_t identity) override;
    std::unique_ptr<trace::Cursor> events(const trace::Selection& selection) override;
    void match(trace::Listener& listener) override;
    void accompany(trace::Listener& listener) override { companions_.push_back(&listener); }

    /// Before any time is asked for. Returns the hosts that `hosts` lacks.
    std::vector<std::string_view> start_from(const std::vector<HostClock>& hosts);

    /// eventlog.totals and eventlog.clocks, without rows.
    static std::vector<Sheet> sheets();
    void fill_totals(Sheet& sheet) const;
    void fill_clocks(Sheet& sheet);

    // For a process that reads its own log.
    LogDecoder::Setup setup_for(std::int32_t stream);
    trace::Note describe(std::int32_t stream, const trace::Event& note, std::string_view row) const;
    std::string_view name_of(std::int32_t stream, Label label) const;
    const TimeMap& time_of(std::int32_t stream) const { return clocks_[log(stream).clock].time; }

private:
    struct ThreadLog {
        const Rank* rank;
        StoredBlocks blocks;
        std::size_t clock;
        std::unordered_map<std::uint32_t, std::uint32_t> places{}; ///< By the log's site numbers.
        std::vector<trace::Event> unfinished{};
    };
    struct Clock {
        TimeMap time{};
        const Rank* reference = nullptr; ///< The rank that has measured its rate for longest.
        double file_offset = 0;          ///< What a clock file has taken off, in nanoseconds.
        double file_drift = 0;
        std::string_view basis = "wall_clock";
        std::optional<double> uncertainty{};
    };
    struct Named {
        std::int32_t stream = 0;
        Label label{};
        std::string_view name{};
    };
    enum class Lane { calls, notes, calls_and_flushes };

    const ThreadLog& log(std::int32_t stream) const {
        return logs_[static_cast<std::size_t>(stream)];
    }
    void add_logs(const Rank& rank);
    std::size_t clock_for(const Rank& rank, std::string_view domain);
    void add_samples(ClockFit& fit);
    void fit_clocks();
    std::int64_t last_seen() const;
    void add_lane(Timeline& timeline, std::int32_t stream, Lane lane);
    void replay(trace::Listener& listener);

    std::function<Decoder(const Rank&)> decoder_of_;
    std::vector<trace::Stream> streams_;
    std::vector<ThreadLog> logs_;
    std::vector<trace::Place> places_{{"?", "?"}};
    std::map<std::pair<std::string_view, std::string_view>, std::uint32_t> place_numbers_;
    std::map<std::string_view, std::size_t> clock_numbers_;
    std::vector<Clock> clocks_;
    std::int64_t epoch_ = 0; ///< The wall-clock time that uncorrected times count from.
    bool fitted_ = false;
    std::vector<trace::Listener*> companions_;
    std::unordered_map<std::int64_t, Named> labels_;
};

} // namespace mpitap::store
