#include "framework/mpi/adapter/requests.hpp"

namespace mpitap::mpi {
namespace {

constexpr std::size_t buckets_for_each_request = 4;
constexpr std::size_t fewest_buckets = 256;

} // namespace

void Requests::rehash(std::size_t buckets) {
    const std::span old(std::exchange(buckets_, new Request* [buckets] {}), mask_ + 1);
    mask_ = buckets - 1;
    for (Request* chain : old)
        while (chain != nullptr) {
            // At the end, since a chain keeps its newest request first.
            Request** link = &bucket_of(chain->handle);
            while (*link != nullptr)
                link = &(*link)->next;
            *link = chain;
            chain = std::exchange(chain->next, nullptr);
        }
    if (old.data() != &no_bucket_)
        delete[] old.data();
}

bool Requests::grow() noexcept {
    return guarded([&] {
        if (++records_ * buckets_for_each_request >= mask_)
            rehash(std::max(fewest_buckets, (mask_ + 1) * 4));
        unused_ = &process->add_row(requests_table, Request{});
    });
}

void Requests::for_each(const std::function<void(const Request&)>& visit) noexcept {
    locked([&](auto /*concurrent*/) {
        guarded([&] {
            for (const Request* chain : std::span(buckets_, mask_ + 1))
                for (; chain != nullptr; chain = chain->next)
                    visit(*chain);
        });
    });
}

} // namespace mpitap::mpi
