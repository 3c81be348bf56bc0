/// @file
/// Publishing the sum of a column, with nothing added to the code that counts.
#pragma once

#include <mpitap/variables.hpp>

#include <atomic>

namespace mpitap {

/// For a cell that one thread at a time writes, while others may read it. It wraps around.
[[gnu::always_inline]] inline void add_to(std::int64_t& cell, std::int64_t amount) {
    const std::uint64_t sum = static_cast<std::uint64_t>(cell) + static_cast<std::uint64_t>(amount);
    std::atomic_ref(cell).store(static_cast<std::int64_t>(sum), std::memory_order_relaxed);
}

/// Rows that several threads add, and count in with add_to(). It takes no lock, so a fork or a
/// reader harms nothing.
template <class Row>
class Totals {
public:
    Totals() = default;
    Totals(const Totals&) = delete;
    Totals& operator=(const Totals&) = delete;
    ~Totals() {
        for (const Link* link = first_; link != nullptr;)
            delete std::exchange(link, link->next);
    }

    /// Gives `row` back. It must never move.
    Row& add(Row& row) {
        auto* link = new Link{row, first_};
        while (!first_.compare_exchange_weak(link->next, link))
            continue;
        return row;
    }

    /// `cell` gives a row's std::int64_t. The sum is unknown if any of those is.
    std::int64_t sum(auto cell) const {
        std::uint64_t total = 0;
        for (const Link* link = first_; link != nullptr; link = link->next) {
            const std::int64_t value =
                std::atomic_ref(std::invoke(cell, link->row)).load(std::memory_order_relaxed);
            if (value == unknown)
                return unknown;
            total += static_cast<std::uint64_t>(value);
        }
        return static_cast<std::int64_t>(total);
    }

    /// For Host::publish().
    PublishedVariable variable(PerformanceVariable about, std::int64_t Row::* cell) const {
        return {std::move(about), [this, cell] {
                    const std::int64_t total = sum(cell);
                    return total != unknown ? std::optional(static_cast<double>(total))
                                            : std::nullopt;
                }};
    }

private:
    struct Link {
        Row& row;
        const Link* next;
    };

    std::atomic<const Link*> first_ = nullptr;
};

} // namespace mpitap
