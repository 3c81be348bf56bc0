// The chain of work that the run's end had to wait for, found in one pass: each thread knows the
// path that led to its recent resumptions, and old history is folded into sums.
#pragma once

#include "wait.hpp"

#include <deque>
#include <map>

namespace mpitap::waits {

class CriticalPath {
public:
    /// One thread's work, from the call where it last resumed to the one that another waited for.
    struct Stretch {
        std::int32_t stream;
        std::uint32_t from, to;

        bool operator<(const Stretch& other) const {
            return std::tie(stream, from, to) < std::tie(other.stream, other.from, other.to);
        }
    };
    using Profile = std::map<Stretch, std::int64_t>;

    explicit CriticalPath(std::size_t streams) : resumptions_(streams) {}

    /// Paths through this thread need not be followed back beyond `at`.
    void start(const trace::Step& call, std::int64_t at);
    void add(const Wait& wait);
    /// Of the path that leads to `last`.
    Profile profile(const trace::Step& last) const;

private:
    struct Node {
        ~Node();
        void add_to(Profile& profile) const;
        void absorb_ancestors();

        std::int64_t at = 0; ///< When the thread resumed.
        std::uint32_t place = 0;
        std::shared_ptr<Node> parent;
        Stretch stretch{};
        std::int64_t length = 0;
        std::unique_ptr<Profile> absorbed;
    };

    std::shared_ptr<Node> path_to(const trace::Step& call) const;
    void remember(std::int32_t stream, std::shared_ptr<Node> node);

    std::vector<std::deque<std::shared_ptr<Node>>> resumptions_; ///< By stream, in time order.
};

} // namespace mpitap::waits
