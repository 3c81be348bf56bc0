#include "framework/store/read/parallel.hpp"

#include "framework/store/read/progress.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <sched.h>
#include <vector>

namespace mpitap::store {

static std::size_t usable_cores() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void in_parallel(std::string_view task, std::size_t count,
                 const std::function<void(std::size_t)>& work) {
    constexpr std::size_t batch = 32;
    std::atomic<std::size_t> next = 0;
    const auto take_batches = [&](Progress* progress) {
        for (std::size_t first = 0; (first = next.fetch_add(batch)) < count;) {
            if (progress != nullptr)
                progress->show(static_cast<double>(first) / static_cast<double>(count));
            for (std::size_t index = first; index < std::min(first + batch, count); ++index)
                work(index);
        }
    };
    std::vector<std::future<void>> others;
    // Deferred where the user may start no more threads.
    for (std::size_t left = std::min(usable_cores(), count / batch); left > 1; --left)
        others.push_back(
            std::async(std::launch::async | std::launch::deferred, take_batches, nullptr));
    Progress progress(task);
    take_batches(&progress);
    for (auto& other : others)
        other.get();
}

} // namespace mpitap::store
