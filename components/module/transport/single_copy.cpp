#include "single_copy.hpp"

#include <cerrno>
#include <sys/uio.h>

namespace mpitap::transport {
namespace {

enum class Direction : std::uint8_t { read, write };
constexpr std::string_view words_of(Direction /*tag*/) {
    return "read,write";
}

struct Copy {
    std::int64_t bytes;
    Duration seconds;
    std::int32_t pid;
    Direction direction;
};

constexpr std::array columns{
    MPITAP_COLUMN(Copy, direction, key, "", "read or write"),
    MPITAP_COLUMN(Copy, pid, key, "", "The other process, as in run.ranks"),
    MPITAP_COLUMN(Copy, bytes, sum, "bytes", "How much was copied"),
    MPITAP_COLUMN(Copy, seconds, sum, "seconds", "How long that took"),
};
constexpr Table copy_note{.name = "transport.single_copy",
                          .help = "A copy between processes has ended",
                          .columns = columns};

Ticker ticker;
Notes* notes = nullptr;

template <Direction Way>
ssize_t copy(pid_t pid, const iovec* local, unsigned long locals, const iovec* remote,
             unsigned long remotes, unsigned long flags) noexcept {
    const std::int64_t began = ticker();
    const ssize_t bytes = (Way == Direction::read ? process_vm_readv : process_vm_writev)(
        pid, local, locals, remote, remotes, flags);
    const int error = errno;
    try {
        if (bytes > 0)
            notes->add(Copy{bytes, {ticker() - began}, pid, Way});
    } catch (const std::bad_alloc&) {
        // The library must get its result.
    }
    errno = error;
    return bytes;
}

} // namespace

void note_single_copies(Host& host) {
    if (host.log() == nullptr)
        return;
    ticker = host.ticker();
    notes = new Notes(host, copy_note);
    host.rebind("process_vm_readv", reinterpret_cast<void*>(&copy<Direction::read>));
    host.rebind("process_vm_writev", reinterpret_cast<void*>(&copy<Direction::write>));
}

} // namespace mpitap::transport
