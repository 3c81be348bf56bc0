// The length of UCX's list of unexpected messages.
#include "framework/mpi/adapter/abi/mpich/ucx.hpp"

namespace mpitap::mpi::ucx {
namespace {

// UCX's parameter structures start with a mask of the fields that are set, and only ever grow.
struct Parameters {
    std::uint64_t mask = 0;
    std::uint64_t first = 0;
    std::array<std::uint64_t, 30> rest{};
};
using Status = signed char;
using Info = std::array<std::uint64_t, 2>;

int (*create_worker)(void*, const void*, void**);
void (*destroy_worker)(void*);
void* (*post_receive)(void*, void*, std::size_t, std::uint64_t, std::uint64_t, const void*);

std::array<void*, 64> workers{};
std::atomic<std::uint64_t> receives = 0;

int on_create_worker(void* context, const void* parameters, void** worker) {
    const int status = create_worker(context, parameters, worker);
    auto* place = std::ranges::find(workers, nullptr);
    if (static_cast<Status>(status) == 0 && place != workers.end())
        *place = *worker;
    return status;
}

void on_destroy_worker(void* worker) {
    std::fill(std::remove(workers.begin(), workers.end(), worker), workers.end(), nullptr);
    destroy_worker(worker);
}

void* on_receive(void* worker, void* buffer, std::size_t count, std::uint64_t tag,
                 std::uint64_t mask, const void* parameters) {
    receives.store(receives_posted() + 1, std::memory_order_relaxed);
    return post_receive(worker, buffer, count, tag, mask, parameters);
}

/// A probe that matches anything and removes nothing. It makes no progress.
const char* oldest_message(void* worker) {
    static const auto probe =
        foreign_function<const char*(void*, std::uint64_t, std::uint64_t, int, Info*)>(
            "ucp_tag_probe_nb");
    Info info{};
    return probe(worker, 0, 0, 0, &info);
}

// The private part: a message has the two links of a circular list at this offset, and the list
// also passes through its head in the worker.
constexpr std::size_t links_at = 16, next_at = 8;

std::int64_t walk(const char* oldest, auto next_of, std::int64_t most) {
    const void* start = oldest + links_at;
    std::int64_t length = 0;
    for (const void* link = next_of(start); link != start && length < most; link = next_of(link))
        ++length;
    return length;
}

template <class Result = void, class... Arguments>
Result call(const char* name, Arguments... arguments) {
    const auto function = foreign_function<Result(Arguments...)>(name);
    if (function == nullptr)
        throw std::runtime_error(std::string("UCX has no ") + name);
    return function(arguments...);
}

/// Sends messages to `worker` itself and takes them back, checking the walk at each length.
bool walk_agrees(void* worker) {
    constexpr std::int64_t planted = 3;
    constexpr std::uint64_t remote_address = 1;
    void *address = nullptr, *endpoint = nullptr;
    std::size_t size = 0;
    if (call<Status>("ucp_worker_get_address", worker, &address, &size) != 0)
        return false;
    const Parameters to_self{remote_address, reinterpret_cast<std::uintptr_t>(address)}, plain;
    const bool connected = call<Status>("ucp_ep_create", worker, &to_self, &endpoint) == 0;
    call("ucp_worker_release_address", worker, address);

    const auto careful = [](const void* link) {
        return peek<void*>(link, next_at).value_or(nullptr);
    };
    bool agrees = connected;
    std::int64_t sent = 0;
    std::uint64_t data = 0;
    // The loopback transport delivers at once, so nothing is left to wait for.
    while (agrees && sent < planted &&
           call<void*>("ucp_tag_send_nbx", endpoint, &data, sizeof data, sent, &plain) == nullptr) {
        ++sent;
        const char* oldest = oldest_message(worker);
        agrees = oldest != nullptr && walk(oldest, careful, planted + 1) == sent;
    }
    for (std::uint64_t tag = 0; oldest_message(worker) != nullptr && tag < planted; ++tag)
        if (void* request = post_receive(worker, &data, sizeof data, tag, ~0ULL, &plain);
            reinterpret_cast<std::intptr_t>(request) > 0)
            call("ucp_request_free", request);
    return agrees && sent == planted;
}

/// On a context and a worker of our own, with no transport but loopback.
bool prove_layout() {
    constexpr std::uint64_t features_field = 1, tag_matching = 1;
    void *configuration = nullptr, *context = nullptr, *worker = nullptr;
    unsigned major = 0, minor = 0, release = 0;
    call("ucp_get_version", &major, &minor, &release);
    if (call<Status>("ucp_config_read", nullptr, nullptr, &configuration) != 0)
        return false;
    const Parameters tagged{features_field, tag_matching}, plain;
    const bool opened =
        call<Status>("ucp_config_modify", configuration, "TLS", "self") == 0 &&
        call<Status>("ucp_config_modify", configuration, "SELF_DEVICES", "all") == 0 &&
        call<Status>("ucp_config_modify", configuration, "NET_DEVICES", "all") == 0 &&
        call<Status>("ucp_init_version", major, minor, &tagged, configuration, &context) == 0;
    call("ucp_config_release", configuration);
    if (!opened)
        return false;
    bool proven = static_cast<Status>(create_worker(context, &plain, &worker)) == 0;
    if (proven) {
        proven = walk_agrees(worker);
        destroy_worker(worker);
    }
    call("ucp_cleanup", context);
    return proven;
}

} // namespace

void watch_receives() {
    if (create_worker == nullptr &&
        divert("ucp_worker_destroy", destroy_worker, on_destroy_worker) &&
        divert("ucp_tag_recv_nbx", post_receive, on_receive))
        divert("ucp_worker_create", create_worker, on_create_worker);
}

bool has_worker() {
    return workers.front() != nullptr;
}

std::uint64_t receives_posted() {
    return receives.load(std::memory_order_relaxed);
}

std::optional<std::int64_t> count_unexpected() {
    std::int64_t total = 0;
    for (const auto* worker = workers.begin(); worker != workers.end() && *worker != nullptr;
         ++worker) {
        const char* oldest = oldest_message(*worker);
        if (oldest == nullptr)
            continue;
        // Not before it is needed, as it takes milliseconds.
        static const bool proven = prove_layout();
        if (!proven)
            return std::nullopt;
        const auto next = [](const void* link) {
            return *reinterpret_cast<void* const*>(static_cast<const char*>(link) + next_at);
        };
        total += walk(oldest, next, std::numeric_limits<std::int64_t>::max());
    }
    return total;
}

} // namespace mpitap::mpi::ucx
