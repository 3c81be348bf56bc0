/// @file
/// A map for observers: quick enough for the hot path, and as large as what it holds.
#pragma once

#include <cstdint>
#include <vector>

namespace mpitap {

/// Spreads addresses, handles and ranks, with a factor that fits one instruction.
constexpr std::size_t scatter(std::uint64_t key) {
    return key * 0x61c88647 >> 24;
}

/// From a key to an object that lives elsewhere. Open addressing, kept sparse so that the first
/// probe nearly always hits. Not for two threads at once.
template <class T>
class Lookup {
public:
    constexpr Lookup() = default;
    Lookup(const Lookup&) = delete;
    Lookup& operator=(const Lookup&) = delete;

    /// Null if there is none.
    [[gnu::always_inline]] T* find(std::uint64_t key) const {
        std::size_t index = scatter(key) & mask_;
        for (; slots_[index].key != key; index = (index + 1) & mask_) [[unlikely]]
            if (slots_[index].key == no_key)
                return nullptr;
        if (slots_[index].object == nullptr)
            __builtin_unreachable();
        return slots_[index].object;
    }

    /// The same, and quicker when the key repeats: the processor can then start on the object
    /// before it has worked out the key.
    [[gnu::always_inline]] T* find_again(std::uint64_t key) {
        if (key != recent_.key) [[unlikely]] {
            T* object = find(key);
            if (object == nullptr)
                return nullptr;
            recent_ = {key, object};
        }
        if (recent_.object == nullptr)
            __builtin_unreachable();
        return recent_.object;
    }

    /// `key` is new, and does not have all its bits set.
    T& add(std::uint64_t key, T& object) {
        constexpr std::size_t slots_for_each = 8, fewest_slots = 128;
        if (++size_ * slots_for_each > storage_.size()) {
            std::vector<Slot> old(storage_.empty() ? fewest_slots : storage_.size() * 2);
            old.swap(storage_);
            slots_ = storage_.data();
            mask_ = storage_.size() - 1;
            for (const Slot& slot : old)
                if (slot.key != no_key)
                    place(slot);
        }
        place({key, &object});
        return object;
    }

    /// Forgets each object for which `unwanted` is true.
    void remove_if(auto unwanted) {
        const std::vector<Slot> kept = storage_;
        recent_ = {};
        storage_.assign(storage_.size(), {});
        for (const Slot& slot : kept)
            if (slot.key != no_key && !unwanted(*slot.object))
                place(slot);
    }

private:
    static constexpr std::uint64_t no_key = ~std::uint64_t{0};
    struct Slot {
        std::uint64_t key = no_key;
        T* object = nullptr;
    };

    void place(const Slot& slot) {
        std::size_t index = scatter(slot.key) & mask_;
        while (storage_[index].key != no_key)
            index = (index + 1) & mask_;
        storage_[index] = slot;
    }

    static constexpr Slot no_slots{no_key, nullptr};
    Slot recent_;
    const Slot* slots_ = &no_slots;
    std::size_t mask_ = 0;
    std::size_t size_ = 0;
    std::vector<Slot> storage_;
};

/// One key from a label, or another 32-bit id, and a rank.
template <class Id>
constexpr std::uint64_t key_of(Id id, std::int32_t rank) {
    const auto high = static_cast<std::uint64_t>(static_cast<std::uint32_t>(id));
    // The id goes into the low half too, since scatter() is weak in the high one.
    return high << 32 | static_cast<std::uint32_t>(static_cast<std::uint32_t>(rank) + high * 8191);
}

} // namespace mpitap
