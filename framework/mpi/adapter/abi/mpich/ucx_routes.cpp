// Which endpoint a message took, and what that endpoint's transport is.
#include "framework/mpi/adapter/abi/mpich/ucx.hpp"

#include "params/words.hpp"

#include <cstdio>

namespace mpitap::mpi::ucx {
namespace {

using SendFunction = void*(void*, const void*, std::size_t, std::uint64_t, const void*);

int (*create_endpoint)(void*, const void*, void**);
SendFunction* send_standard;
SendFunction* send_synchronous;

std::vector<void*>& created() {
    static auto& all = *new std::vector<void*>;
    return all;
}
bool starting = false;

struct LastSend {
    void* endpoint;
    std::int64_t entered_at; ///< Tells which MPI call it was part of.
};
[[gnu::tls_model("initial-exec")]] constinit thread_local LastSend last_send{};

int on_create_endpoint(void* worker, const void* parameters, void** endpoint) {
    const int status = create_endpoint(worker, parameters, endpoint);
    if (starting && static_cast<signed char>(status) == 0)
        guarded([&] { created().push_back(*endpoint); });
    return status;
}

template <SendFunction*& Real>
void* on_send(void* endpoint, const void* buffer, std::size_t count, std::uint64_t tag,
              const void* parameters) {
    if (const runtime::CurrentCall* call = runtime::Thread::current->call) [[likely]]
        last_send = {endpoint, call->entered_at.ticks};
    return Real(endpoint, buffer, count, tag, parameters);
}

std::string printed_description(void* endpoint) {
    static const auto print = foreign_function<void(void*, std::FILE*)>("ucp_ep_print_info");
    char* text = nullptr;
    std::size_t size = 0;
    std::FILE* stream = print != nullptr ? open_memstream(&text, &size) : nullptr;
    if (stream == nullptr)
        return {};
    print(endpoint, stream);
    (void)std::fclose(stream);
    const std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
    return {text, size};
}

} // namespace

void watch_endpoints() {
    created().clear();
    starting = true;
    if (create_endpoint == nullptr &&
        divert("ucp_tag_send_nbx", send_standard, on_send<send_standard>) &&
        divert("ucp_tag_send_sync_nbx", send_synchronous, on_send<send_synchronous>))
        divert("ucp_ep_create", create_endpoint, on_create_endpoint);
}

std::span<void* const> endpoints() {
    starting = false;
    return created();
}

void* endpoint_of_this_call() {
    return last_send.entered_at == runtime::Thread::current->call->entered_at.ticks
               ? last_send.endpoint
               : nullptr;
}

/// From lines such as these; the lane marked `am` carries the messages.
///     #  lane[0]:  2:sysv/memory.0 md[2]  -> md[2]/sysv/sysdev[255] am am_bw#0
///     #  tag_send: 0..<egr/short>..93..<egr/bcopy>..8256..<rndv>..(inf)
Route describe(void* endpoint) {
    Route route;
    for (const auto& line : params::split(printed_description(endpoint), "\n")) {
        const auto words = params::split(line, " #");
        if (words.size() > 2 && words[0].starts_with("lane[") && params::contains(words, "am")) {
            const auto parts = params::split(words[1], ":/");
            const std::string name = parts.size() > 1 ? parts[1] : "";
            route.path = params::contains({"sysv", "posix", "xpmem"}, name) ? "shm" : name;
            route.basis = name.empty() ? Basis::unavailable : Basis::measured;
        } else if (words.size() == 2 && words[0] == "tag_send:") {
            const auto steps = params::split(words[1], ".");
            const auto rendezvous = std::find(steps.begin() + 1, steps.end(), "<rndv>");
            route.eager_limit = rendezvous != steps.end()
                                    ? std::strtoll(rendezvous[-1].c_str(), nullptr, 10) - 1
                                    : std::numeric_limits<std::int64_t>::max();
        }
    }
    return route;
}

} // namespace mpitap::mpi::ucx
