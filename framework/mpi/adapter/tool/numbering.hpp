// One range of indices for the library's variables or categories and ours.
#pragma once

#include <array>
#include <optional>
#include <vector>

namespace mpitap::mpi::tool {

/// Either side may grow, and an index never changes its meaning. So newcomers go at the end, the
/// library's first: it keeps its own indices unless it adds some after ours have been shown.
class Numbering {
public:
    struct Place {
        bool own;
        int index; ///< On its side.
    };

    void extend(int of_library, int own) {
        for (const bool is_own : {false, true})
            for (auto& side = shown_[is_own]; std::ssize(side) < (is_own ? own : of_library);) {
                places_.push_back({is_own, static_cast<int>(side.size())});
                side.push_back(size() - 1);
            }
    }

    int size() const { return static_cast<int>(places_.size()); }

    std::optional<Place> place_of(int shown) const {
        return shown >= 0 && shown < size() ? std::optional(places_[shown]) : std::nullopt;
    }
    int shown(Place place) const { return shown_[place.own].at(place.index); }

private:
    std::vector<Place> places_;
    std::array<std::vector<int>, 2> shown_;
};

} // namespace mpitap::mpi::tool
