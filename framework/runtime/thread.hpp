// What one thread keeps to itself, so that the hot path takes no lock.
#pragma once

#include "framework/runtime/call_site.hpp"

#include <mpitap/lookup.hpp>

namespace mpitap::store {
class Writer;
}

namespace mpitap::runtime {

/// A return address, with the function and these flags in the bits that addresses never use.
struct SiteKey {
    static constexpr std::uint64_t paused = 1ULL << 63;
    static constexpr std::uint64_t foreign = 1ULL << 62; ///< Not the program's own call.
    /// On no site, so that a thread that looks with it misses, and always takes the detour.
    static constexpr std::uint64_t detour = 1ULL << 61;
    /// The same, until the thread has checked that its sites' code is still loaded.
    static constexpr std::uint64_t recheck = 1ULL << 60;

    static std::uint64_t of(const void* caller, std::uint64_t function) {
        return reinterpret_cast<std::uintptr_t>(caller) + (function << 48);
    }
    static const void* caller(std::uint64_t key) {
        return reinterpret_cast<const void*>(key << 16 >> 16);
    }
    static int function(std::uint64_t key) { return static_cast<int>(key << 4 >> 52); }
};

class Thread {
public:
    /// Room for a call that completes requests. A call from a callback gets its own.
    struct Workspace {
        static constexpr std::size_t status_size = 32;
        static constexpr std::size_t least_capacity = 16;

        std::size_t capacity = 0;
        std::uint32_t record = 0;
        std::int64_t* handles = nullptr; ///< In the run, as CurrentCall::requests.
        std::vector<std::array<std::int64_t, status_size / 8>> statuses{};
    };

    /// The calling thread's. Until its first call it is `idle`, in which no site is ever found.
    [[gnu::tls_model("initial-exec")]] static constinit thread_local Thread* current;
    static Thread& idle();

    std::uint64_t key_of(const void* caller, std::uint64_t function) const {
        return SiteKey::of(caller, function) | key_flags.load(std::memory_order_relaxed);
    }
    std::uint64_t pause_flag() const {
        return key_flags.load(std::memory_order_relaxed) & SiteKey::paused;
    }

    void reserve_workspace(std::size_t requests);
    /// Around a call that the program makes from a callback of another.
    void suspend_call();
    void resume_call() noexcept;

    /// When the outer call that was last found on the stack had been entered.
    std::int64_t confirmed_outer = unknown;

    std::atomic<std::uint64_t> key_flags = 0; ///< Of SiteKey: paused, detour, recheck.
    CurrentCall* call = nullptr;
    /// The site for a wrapper that is about to be entered from the detour or a Fortran binding.
    CallSite* handed = nullptr;
    std::int64_t last_request = 0; ///< As in Begin. Its high bits are the thread's number.
    std::size_t number = 0;
    Lookup<CallSite> sites;
    std::vector<std::unique_ptr<CallSite>> own_sites;
    Workspace workspace;
    store::Writer* writer = nullptr;

private:
    struct Suspended {
        CurrentCall* call; ///< A row of run.outer_calls.
        Workspace workspace{};
    };
    std::vector<Suspended> suspended_;
    std::size_t depth_ = 0;
};

} // namespace mpitap::runtime
