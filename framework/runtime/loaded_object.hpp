// The executable and shared libraries of this process, read from memory. Needs libc alone, and
// works before any constructor has run.
#pragma once

#include <cstdint>
#include <link.h>
#include <optional>
#include <span>

namespace mpitap::runtime {

class LoadedObject {
public:
    /// A place where the loader stores the address of another object's symbol.
    struct Import {
        const char* name;
        bool weak;
        void** slot;
    };

    explicit LoadedObject(const dl_phdr_info& info);

    /// The first object, in load order, that satisfies `wanted`.
    template <class Predicate>
    static std::optional<LoadedObject> find(Predicate wanted) {
        struct Search {
            Predicate& wanted;
            std::optional<LoadedObject> found;
        } search{wanted, std::nullopt};
        dl_iterate_phdr(
            [](dl_phdr_info* info, std::size_t, void* data) {
                auto& state = *static_cast<Search*>(data);
                if (const LoadedObject object(*info); state.wanted(object))
                    state.found = object;
                return state.found ? 1 : 0;
            },
            &search);
        return search.found;
    }

    template <class Visitor>
    static void for_each(Visitor visit) {
        find([&](const LoadedObject& object) {
            visit(object);
            return false;
        });
    }

    static std::optional<LoadedObject> containing(const void* address);

    /// Sets `pointer` to the first definition of `name` in any object. False if there is none.
    template <class Pointer>
    static bool look_up(Pointer& pointer, const char* name) {
        find([&](const LoadedObject& object) {
            return (pointer = reinterpret_cast<Pointer>(object.definition(name))) != nullptr;
        });
        return pointer != nullptr;
    }

    bool operator==(const LoadedObject& other) const {
        return segments_.data() == other.segments_.data();
    }

    const char* path() const { return path_; } ///< Empty for the executable.
    std::uintptr_t base() const { return base_; }
    std::size_t size() const; ///< From the base to the end of the last segment.
    bool contains(const void* address) const { return segment_at(address, PT_LOAD) != nullptr; }
    std::span<const unsigned char> build_id() const;

    const Elf64_Sym* symbol(const char* name) const; ///< Null unless defined here.
    void* definition(const char* name) const;
    std::span<const Elf64_Sym> symbols() const;

    template <class Visitor>
    void for_each_import(Visitor visit) const {
        for (const auto table : {data_relocations_, call_relocations_})
            for (const Elf64_Rela& relocation : table)
                if (const auto import = import_of(relocation))
                    visit(*import);
    }
    bool imports(const char* name) const;
    /// Sends this object's calls to `name` to `target`. False if it makes none.
    bool rebind(const char* name, void* target) const;

    /// Runs `change` while `size` bytes at `address` are writable. False if that is refused.
    template <class Change>
    bool modify(const void* address, std::size_t size, Change change) const {
        if (!protect(address, size, true))
            return false;
        change();
        return protect(address, size, false);
    }
    bool store(void** slot, void* value) const;

    /// Gives back the pages of code and constants, which are read from the file again when
    /// needed. Only for an object in which none of those has been modified.
    void release_pages() const;

private:
    template <class T>
    T* at(std::uintptr_t address) const {
        return reinterpret_cast<T*>(base_ + address);
    }
    const Elf64_Phdr* segment_at(const void* address, std::uint32_t type) const;
    std::optional<Import> import_of(const Elf64_Rela& relocation) const;
    bool protect(const void* address, std::size_t size, bool writable) const;

    const char* path_;
    std::uintptr_t base_;
    std::span<const Elf64_Phdr> segments_;
    const Elf64_Sym* symbols_ = nullptr;
    const char* names_ = nullptr;
    const std::uint32_t* gnu_hash_ = nullptr;
    const std::uint32_t* classic_hash_ = nullptr;
    std::span<const Elf64_Rela> data_relocations_;
    std::span<const Elf64_Rela> call_relocations_;
};

} // namespace mpitap::runtime
