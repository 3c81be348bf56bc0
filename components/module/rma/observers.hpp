// Counting the accesses made at one site.
#pragma once

#include <mpitap/lookup.hpp>
#include <mpitap/module.hpp>
#include <mpitap/totals.hpp>

namespace mpitap::rma {

struct Accesses {
    Label window{};
    std::int32_t target = 0;
    Text function{};
    std::int64_t calls = 0;
    std::int64_t bytes = 0;
    SizeHistogram sizes{};
};

class Rma;
struct Synchronized;

class Observer {
public:
    Observer(Rma& module, SiteId site, Text function)
        : module_(module), site_(site), function_(function) {}

    void on(const Access& access) {
        Accesses* row = rows_.find_again(key_of(access.window->label, access.target));
        if (row == nullptr) [[unlikely]]
            return meet(access.window->label, access.target,
                        access.bytes_sent + access.bytes_received);
        count(*row, access.bytes_sent + access.bytes_received);
    }
    void on(const Synchronize& event);
    void on(const Expose& event);

private:
    static void count(Accesses& row, std::int64_t bytes) {
        add_to(row.calls, 1);
        add_to(row.bytes, bytes);
        row.sizes.add(bytes);
    }

    void meet(Label window, std::int32_t target, std::int64_t bytes);

    Lookup<Accesses> rows_;
    Lookup<Synchronized> synchronized_;
    Rma& module_;
    SiteId site_;
    Text function_;
};

using Observers = ObserverList<Observer>;

} // namespace mpitap::rma
