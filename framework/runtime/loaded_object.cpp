#include "framework/runtime/loaded_object.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <sys/mman.h>

namespace mpitap::runtime {
namespace {

constexpr std::uintptr_t page_size = 4096;

std::uintptr_t page_of(std::uintptr_t address) {
    return address / page_size * page_size;
}

/// The DT_GNU_HASH table. A bucket names its first symbol; a chain ends at an odd word.
struct GnuHash {
    explicit GnuHash(const std::uint32_t* table)
        : buckets(table + 4 + std::size_t{2} * table[2], table[0]), first_hashed(table[1]) {}

    std::uint32_t chain(std::uint32_t symbol) const {
        return *(buckets.data() + buckets.size() + (symbol - first_hashed));
    }

    std::span<const std::uint32_t> buckets;
    std::uint32_t first_hashed;
};

} // namespace

LoadedObject::LoadedObject(const dl_phdr_info& info)
    : path_(info.dlpi_name), base_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum) {
    const auto dynamic = std::ranges::find_if(
        segments_, [](const auto& segment) { return segment.p_type == PT_DYNAMIC; });
    if (dynamic == segments_.end())
        return;
    std::array<std::uintptr_t, DT_NUM> tags{};
    std::uintptr_t gnu_hash = 0;
    std::size_t relative_count = 0;
    for (const auto* entry = at<const Elf64_Dyn>(dynamic->p_vaddr); entry->d_tag != DT_NULL;
         ++entry)
        if (entry->d_tag == DT_GNU_HASH)
            gnu_hash = entry->d_un.d_ptr;
        else if (entry->d_tag == DT_RELACOUNT)
            relative_count = entry->d_un.d_val;
        else if (entry->d_tag > 0 && entry->d_tag < DT_NUM)
            tags[static_cast<std::size_t>(entry->d_tag)] = entry->d_un.d_val;

    // The loader has already added the base, except where the section is read-only.
    const auto pointer = [&](std::uintptr_t value) {
        return value == 0 ? nullptr : at<const void>(value < base_ ? value : value - base_);
    };
    const auto relocations = [&](int start, int size) {
        return std::span(static_cast<const Elf64_Rela*>(pointer(tags[start])),
                         tags[size] / sizeof(Elf64_Rela));
    };
    symbols_ = static_cast<const Elf64_Sym*>(pointer(tags[DT_SYMTAB]));
    names_ = static_cast<const char*>(pointer(tags[DT_STRTAB]));
    gnu_hash_ = static_cast<const std::uint32_t*>(pointer(gnu_hash));
    classic_hash_ = static_cast<const std::uint32_t*>(pointer(tags[DT_HASH]));
    data_relocations_ = relocations(DT_RELA, DT_RELASZ).subspan(relative_count);
    call_relocations_ = relocations(DT_JMPREL, DT_PLTRELSZ);
}

std::optional<LoadedObject> LoadedObject::containing(const void* address) {
    return find([&](const LoadedObject& object) { return object.contains(address); });
}

const Elf64_Phdr* LoadedObject::segment_at(const void* address, std::uint32_t type) const {
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - base_;
    for (const Elf64_Phdr& segment : segments_)
        if (segment.p_type == type && offset - segment.p_vaddr < segment.p_memsz)
            return &segment;
    return nullptr;
}

std::size_t LoadedObject::size() const {
    std::size_t end = 0;
    for (const Elf64_Phdr& segment : segments_)
        if (segment.p_type == PT_LOAD)
            end = std::max(end, segment.p_vaddr + segment.p_memsz);
    return end;
}

std::span<const unsigned char> LoadedObject::build_id() const {
    for (const Elf64_Phdr& segment : segments_) {
        if (segment.p_type != PT_NOTE)
            continue;
        const std::size_t step = segment.p_align == 8 ? 8 : 4;
        const auto aligned = [&](std::size_t size) { return (size + step - 1) / step * step; };
        for (std::size_t offset = 0; offset + sizeof(Elf64_Nhdr) <= segment.p_memsz;) {
            const auto* note = at<const Elf64_Nhdr>(segment.p_vaddr + offset);
            const std::size_t content = offset + aligned(sizeof *note + note->n_namesz);
            if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU &&
                std::memcmp(note + 1, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
                return {at<const unsigned char>(segment.p_vaddr + content), note->n_descsz};
            offset = content + aligned(note->n_descsz);
        }
    }
    return {};
}

std::span<const Elf64_Sym> LoadedObject::symbols() const {
    if (classic_hash_ != nullptr)
        return {symbols_, classic_hash_[1]};
    if (gnu_hash_ == nullptr)
        return {};
    const GnuHash table(gnu_hash_);
    std::uint32_t last = *std::ranges::max_element(table.buckets);
    if (last < table.first_hashed)
        return {symbols_, table.first_hashed};
    while (table.chain(last) % 2 == 0)
        ++last;
    return {symbols_, last + 1};
}

const Elf64_Sym* LoadedObject::symbol(const char* name) const {
    const auto is_it = [&](const Elf64_Sym& entry) {
        return entry.st_shndx != SHN_UNDEF && std::strcmp(names_ + entry.st_name, name) == 0;
    };
    if (gnu_hash_ == nullptr) {
        const auto all = symbols();
        const auto found = std::ranges::find_if(all, is_it);
        return found != all.end() ? &*found : nullptr;
    }
    std::uint32_t hash = 5381;
    for (const char* letter = name; *letter != '\0'; ++letter)
        hash = hash * 33 + static_cast<unsigned char>(*letter);
    const GnuHash table(gnu_hash_);
    for (std::uint32_t i = table.buckets[hash % table.buckets.size()]; i != 0; ++i) {
        if (table.chain(i) / 2 == hash / 2 && is_it(symbols_[i]))
            return &symbols_[i];
        if (table.chain(i) % 2 != 0)
            break;
    }
    return nullptr;
}

void* LoadedObject::definition(const char* name) const {
    const Elf64_Sym* entry = symbol(name);
    return entry != nullptr ? at<void>(entry->st_value) : nullptr;
}

std::optional<LoadedObject::Import> LoadedObject::import_of(const Elf64_Rela& relocation) const {
    const auto type = ELF64_R_TYPE(relocation.r_info);
    const auto index = ELF64_R_SYM(relocation.r_info);
    if (index == 0 || relocation.r_addend != 0 ||
        (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT && type != R_X86_64_64))
        return std::nullopt;
    const Elf64_Sym& entry = symbols_[index];
    return Import{names_ + entry.st_name,
                  ELF64_ST_BIND(entry.st_info) == STB_WEAK && entry.st_shndx == SHN_UNDEF,
                  at<void*>(relocation.r_offset)};
}

bool LoadedObject::imports(const char* name) const {
    bool found = false;
    for_each_import([&](const Import& import) { found |= std::strcmp(import.name, name) == 0; });
    return found;
}

bool LoadedObject::rebind(const char* name, void* target) const {
    bool changed = false;
    for_each_import([&](const Import& import) {
        if (std::strcmp(import.name, name) == 0)
            changed |= store(import.slot, target);
    });
    return changed;
}

bool LoadedObject::store(void** slot, void* value) const {
    return modify(slot, sizeof *slot, [&] { __atomic_store_n(slot, value, __ATOMIC_RELEASE); });
}

void LoadedObject::release_pages() const {
    for (const Elf64_Phdr& segment : segments_)
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0)
            madvise(reinterpret_cast<void*>(page_of(base_ + segment.p_vaddr)),
                    page_of(segment.p_memsz), MADV_DONTNEED);
}

bool LoadedObject::protect(const void* address, std::size_t size, bool writable) const {
    const Elf64_Phdr* segment = segment_at(address, PT_LOAD);
    if (segment == nullptr)
        return false;
    const auto start = reinterpret_cast<std::uintptr_t>(address);
    // The loader seals only whole pages of the RELRO segment.
    const Elf64_Phdr* relro = segment_at(address, PT_GNU_RELRO);
    const bool sealed =
        relro != nullptr && start < page_of(base_ + relro->p_vaddr + relro->p_memsz);
    if ((segment->p_flags & PF_W) != 0 && !sealed)
        return true;
    const int protection =
        PROT_READ | ((segment->p_flags & PF_X) != 0 ? PROT_EXEC : 0) | (writable ? PROT_WRITE : 0);
    return mprotect(reinterpret_cast<void*>(page_of(start)), start + size - page_of(start),
                    protection) == 0;
}

} // namespace mpitap::runtime
