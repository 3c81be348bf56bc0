#include "framework/store/process.hpp"

#include "framework/store/files.hpp"
#include "params/words.hpp"

#include <array>
#include <climits>
#include <unistd.h>

namespace mpitap::store {

std::optional<ProcessStatus> process_status(std::int64_t pid) {
    const auto line = read_if_present("/proc/" + std::to_string(pid) + "/stat");
    if (!line)
        return std::nullopt;
    // Counted from the field after the name, which may itself hold spaces: proc(5).
    constexpr std::size_t state = 0, parent = 1, start = 19;
    const auto fields = params::split(line->substr(line->rfind(')') + 1), " ");
    if (fields.size() <= start || fields[state] == "Z" || fields[state] == "X")
        return std::nullopt;
    return ProcessStatus{std::stoll(fields[parent]), std::stoll(fields[start]),
                         params::lower(fields[state]) == "t"};
}

std::string host_name() {
    std::array<char, HOST_NAME_MAX + 1> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
}

/// This boot of this machine, and these of the process's namespaces.
static std::string identity(std::initializer_list<const char*> spaces) {
    std::string all = read_if_present("/proc/sys/kernel/random/boot_id").value_or(host_name());
    for (const char* space : spaces) {
        std::error_code ignored;
        all +=
            std::filesystem::read_symlink(std::string("/proc/self/ns/") + space, ignored).string();
    }
    return digest(all);
}

std::string machine_identity() {
    return identity({"pid", "time"}); // A time namespace shifts the start times that /proc shows.
}

std::string clock_identity() {
    return host_name() + "/" + identity({"time"});
}

std::string unique_name() {
    return host_name() + "-" + std::to_string(gettid()) + "-" +
           std::to_string(nanoseconds(CLOCK_REALTIME));
}

std::int64_t nanoseconds(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

} // namespace mpitap::store
