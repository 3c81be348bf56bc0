// The ranks' MPI time, as an account that findings draw on. What one has claimed no other can, so a
// cause shows once and the stakes add up to no more than the run.
#pragma once

#include <mpitap/report.hpp>

#include <map>
#include <set>

namespace mpitap::findings {

using Ranks = std::set<std::int64_t>;

struct Place {
    std::string_view function{};
    std::string_view site{};
    std::string_view kind{};

    bool is_point_to_point() const {
        return kind == "send" || kind == "receive" || kind == "exchange";
    }
    bool starts_request() const {
        if (kind == "rma")
            return function.starts_with("MPI_R");
        if (kind == "io")
            return function.starts_with("MPI_File_i");
        return (function.starts_with("MPI_I") || function.starts_with("MPI_Start")) &&
               (is_point_to_point() || kind == "collective");
    }
};

/// The entry with the largest figure, of a map that has some.
template <class Key>
const std::pair<const Key, double>& largest(const std::map<Key, double>& figures) {
    return *std::ranges::max_element(
        figures, [](const auto& a, const auto& b) { return a.second < b.second; });
}

/// Empty if there is none.
inline Place most_at(const std::map<const Place*, double>& figures) {
    return figures.empty() ? Place{} : *largest(figures).first;
}

/// One rank's calls at one place.
struct Calls {
    const Place* place;
    double count;
    double sent; ///< In bytes.
    double received;
    double longest; ///< In seconds, like the rest.
    double seconds; ///< In those that returned.
    double unclaimed;
};

struct Rank {
    /// Null if it made no such call.
    Calls* calls_at(std::string_view function, std::string_view site);

    std::int64_t number = 0;
    double callers = 1;  ///< The threads that its seconds are summed over.
    double elapsed = 0;  ///< While recording.
    double useful = 0;   ///< The part of that outside MPI.
    double trailing = 0; ///< The part of that since its last call, if it has not finished.
    double claimed = 0;
    bool comparable = false; ///< Its useful time is known, and is for the same span as the others'.
    std::vector<Calls> calls{};
};

class Account {
public:
    explicit Account(Run& run);

    /// Null if that rank was not timed.
    Rank* find(std::int64_t rank);

    Run& run;
    std::map<std::string_view, Ranks> left_out; ///< The ranks that are not comparable, by why.
    std::vector<Rank> ranks;                    ///< Those that were timed, in order.
    double runtime = 0;                         ///< The longest `elapsed`.

private:
    void add_calls(const Sheet& calls);
    void allow_for_unfinished();
    void choose_comparable();

    std::map<std::pair<std::string_view, std::string_view>, Place> places_;
};

/// The time that one finding has drawn.
class Claim {
public:
    /// Takes up to `most` of what is unclaimed, and says how much that was.
    double take(Rank& rank, Calls& calls, double most = std::numeric_limits<double>::infinity());
    /// For time outside MPI.
    void add(double outside) { seconds_ += outside; }

    /// Summed over the ranks.
    double seconds() const { return seconds_; }
    const Ranks& ranks() const { return ranks_; }
    /// Where most was taken; empty if nothing was.
    Place place() const { return most_at(by_place_); }

private:
    double seconds_ = 0;
    Ranks ranks_;
    std::map<const Place*, double> by_place_;
};

} // namespace mpitap::findings
