// The Library service. Each ABI's directory has what is particular to its libraries.
#pragma once

#include "framework/mpi/adapter/library.hpp"
#include "framework/runtime/loaded_object.hpp"

#include <mpitap/library.hpp>

namespace mpitap::mpi {

class Internals : public Library {
public:
    /// MPI has just started, and the program's other threads cannot be using it yet.
    virtual void started(const Job& job) = 0;

    std::optional<std::int64_t> count_unexpected(const Visit& visit) final;
    void count_posted(const Visit& visit) final;
    std::int64_t posted() const final;
    ToolInterface& tool_interface() final;
    void watch_objects(ObjectWatcher& watcher) final;
    std::unique_ptr<ClockTree> join_clock_tree(std::string_view clock) final;

private:
    /// One thread at a time.
    virtual std::optional<std::int64_t> count(const Visit& visit) = 0;

    std::mutex count_mutex_;
};

Internals& internals();

/// Reads memory whose layout is not proven, without the risk of a fault.
bool read_safely(const void* from, void* into, std::size_t size);

template <class T>
std::optional<T> peek(const void* base, std::size_t offset = 0) {
    T value{};
    const auto address = reinterpret_cast<std::uintptr_t>(base) + offset;
    return read_safely(reinterpret_cast<const void*>(address), &value, sizeof value)
               ? std::optional(value)
               : std::nullopt;
}

/// A function of a library that the adapter neither links nor has headers for.
template <class Signature>
Signature* foreign_function(const char* name) {
    return reinterpret_cast<Signature*>(global_symbol(name));
}

/// Sends the MPI library's own calls of `name` to `replacement`, and sets `real` first. False if
/// it makes none.
template <class Signature>
bool divert(const char* name, Signature*& real, std::type_identity_t<Signature>* replacement) {
    real = foreign_function<Signature>(name);
    return real != nullptr && runtime::LoadedObject::containing(entry->mpi)
                                  ->rebind(name, reinterpret_cast<void*>(replacement));
}

} // namespace mpitap::mpi
