#include "framework/mpi/adapter/requests.hpp"

namespace mpitap::mpi {
namespace {

constexpr Column origin = MPITAP_COLUMN(Request, site, max, "", "Where it was started");
constexpr std::array columns{
    MPITAP_COLUMN(Request, handle, max, "", "The request's handle, as a number"),
    function_at(origin),
    origin,
    MPITAP_COLUMN(Request, operation, max, "", "What it does"),
    MPITAP_COLUMN(Request, communicator, max, "", "A handle of run.communicators"),
    MPITAP_COLUMN(Request, peer, max, "", "The other rank, in the communicator"),
    MPITAP_COLUMN(Request, tag, max, "",
                  "The tag, where negative is any, or a collective's number"),
    MPITAP_COLUMN(Request, active, max, "", "Always true"),
};
constexpr Table table{.name = "run.requests",
                      .help = "Requests that were started and not yet completed by the program",
                      .columns = columns,
                      .vacant_if_zero = "active"};

constexpr std::size_t buckets_for_each_request = 4;
constexpr std::size_t fewest_buckets = 256;

} // namespace

void Requests::rehash(std::size_t buckets) {
    const std::span old(std::exchange(
                            buckets_, new Request* [buckets] {}),
                        mask_ + 1);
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
        unused_ = &process->add_row(table, Request{});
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
