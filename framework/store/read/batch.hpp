// The memory of ranks' files that are read together.
#pragma once

#include "framework/store/schema.hpp"

#include <deque>
#include <filesystem>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace mpitap::store {

/// Any thread may use it.
class Batch {
public:
    struct Bytes {
        std::string_view view;
        std::shared_ptr<const void> owner;
    };

    explicit Batch(std::size_t files = 1) : files_(files) {}

    /// A rank's file as it is now, without the room that was reserved and not used.
    Bytes read(const std::filesystem::path& path) const;
    /// Each declaration is decoded and kept once. Throws as Schema does.
    const Schema& schema(std::string_view bytes);

private:
    std::size_t files_;
    std::mutex mutex_;
    std::deque<std::string> declarations_;
    std::unordered_map<std::string_view, Schema> schemas_;
};

} // namespace mpitap::store
