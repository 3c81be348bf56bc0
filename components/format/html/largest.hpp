// The largest few of a stream of items, in bounded memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace mpitap::html {

/// Of items that weigh the same, the earlier ones stay.
template <class Item>
class Largest {
public:
    explicit Largest(std::size_t limit) : limit_(limit) {}

    void offer(double weight, const Item& item) {
        if (++offered_ > 2 * limit_ && weight <= floor_)
            return;
        entries_.push_back({weight, offered_, item});
        if (entries_.size() == 2 * limit_)
            prune();
    }

    std::size_t offered() const { return offered_; }
    bool is_whole() const { return offered_ <= limit_; }

    /// In the order in which they were offered.
    std::vector<Item> take() {
        if (entries_.size() > limit_)
            prune();
        std::ranges::sort(entries_,
                          [](const Entry& a, const Entry& b) { return a.number < b.number; });
        std::vector<Item> items;
        items.reserve(entries_.size());
        for (Entry& entry : entries_)
            items.push_back(std::move(entry.item));
        entries_.clear();
        return items;
    }

private:
    struct Entry {
        double weight;
        std::size_t number;
        Item item;
    };

    void prune() {
        const auto last = entries_.begin() + static_cast<std::ptrdiff_t>(limit_ - 1);
        std::nth_element(
            entries_.begin(), last, entries_.end(), [](const Entry& a, const Entry& b) {
                return a.weight != b.weight ? a.weight > b.weight : a.number < b.number;
            });
        floor_ = last->weight;
        entries_.erase(last + 1, entries_.end());
    }

    std::size_t limit_;
    std::size_t offered_ = 0;
    double floor_ = 0;
    std::vector<Entry> entries_;
};

} // namespace mpitap::html
