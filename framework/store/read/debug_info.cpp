#include "framework/store/read/debug_info.hpp"

#include "framework/store/fingerprint.hpp"

#include <algorithm>
#include <cstdlib>
#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <filesystem>
#include <stdexcept>

namespace mpitap::store {
namespace {

const Dwfl_Callbacks callbacks{.find_elf = dwfl_build_id_find_elf,
                               .find_debuginfo = dwfl_standard_find_debuginfo,
                               .section_address = dwfl_offline_section_address,
                               .debuginfo_path = nullptr};

template <class T>
using Malloced = std::unique_ptr<T, decltype(&std::free)>;

std::string demangle(const char* name) {
    const std::string_view plain = name;
    // gfortran's spelling of a module procedure.
    if (const auto mark = plain.find("_MOD_"); plain.starts_with("__") && mark != plain.npos)
        return std::string(plain.substr(2, mark - 2)) + "::" + std::string(plain.substr(mark + 5));
    const Malloced<char> readable(
        plain.starts_with("_Z") ? abi::__cxa_demangle(name, nullptr, nullptr, nullptr) : nullptr,
        std::free);
    return readable ? readable.get() : name;
}

const char* attribute(Dwarf_Die& die, unsigned name) {
    Dwarf_Attribute value;
    return dwarf_formstring(dwarf_attr_integrate(&die, name, &value));
}

/// The function that the line belongs to, which after inlining is not the enclosing symbol.
std::string innermost_function(Dwarf_Die& unit, Dwarf_Addr address) {
    Dwarf_Die* found = nullptr;
    const int count = dwarf_getscopes(&unit, address, &found);
    const Malloced<Dwarf_Die> scopes(found, std::free);
    for (Dwarf_Die& scope : std::span(found, static_cast<std::size_t>(std::max(count, 0)))) {
        if (dwarf_tag(&scope) != DW_TAG_subprogram &&
            dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
            continue;
        const char* linkage = attribute(scope, DW_AT_linkage_name);
        if (linkage != nullptr && demangle(linkage) != linkage)
            return demangle(linkage);
        const char* name = attribute(scope, DW_AT_name);
        return name != nullptr ? name : "";
    }
    return {};
}

void add_source(Location& location, Dwarf_Die& unit, Dwarf_Addr address) {
    Dwarf_Line* line = dwarf_getsrc_die(&unit, address);
    const char* file = line != nullptr ? dwarf_linesrc(line, nullptr, nullptr) : nullptr;
    if (file == nullptr || dwarf_lineno(line, &location.line) != 0 || location.line == 0)
        return;
    const char* directory = attribute(unit, DW_AT_comp_dir);
    location.file =
        (std::filesystem::path(directory != nullptr ? directory : "") / file).lexically_normal();
    if (auto function = innermost_function(unit, address); !function.empty())
        location.symbol = std::move(function);
}

} // namespace

DebugInfo::DebugInfo(const std::string& path) : path_(path), session_(nullptr, dwfl_end) {
    // libdw would otherwise send the ids of the user's binaries to these servers, and wait.
    unsetenv("DEBUGINFOD_URLS");
    if (std::error_code error; !std::filesystem::is_regular_file(path, error))
        throw std::runtime_error(error ? error.message() : "not a regular file");
    session_.reset(dwfl_begin(&callbacks));
    module_ = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true);
    if (module_ == nullptr || dwfl_report_end(session_.get(), nullptr, nullptr) != 0)
        throw std::runtime_error(dwfl_errmsg(-1));
}

std::string DebugInfo::fingerprint() const {
    const unsigned char* bytes = nullptr;
    GElf_Addr address = 0;
    const int size = dwfl_module_build_id(module_, &bytes, &address);
    return store::fingerprint(path_, {bytes, static_cast<std::size_t>(std::max(size, 0))});
}

timespec DebugInfo::time() const {
    struct stat status{};
    return stat(path_.c_str(), &status) == 0 ? status.st_mtim : timespec{};
}

bool DebugInfo::any_symbol(const std::function<bool(std::string_view, bool)>& fits) const {
    for (int i = dwfl_module_getsymtab(module_) - 1; i > 0; --i) {
        GElf_Sym entry;
        const char* name = dwfl_module_getsym(module_, i, &entry, nullptr);
        if (name != nullptr && fits(name, entry.st_shndx != SHN_UNDEF))
            return true;
    }
    return false;
}

bool DebugInfo::defines(std::string_view symbol) const {
    return any_symbol([&](auto name, bool defined) { return defined && name == symbol; });
}

bool DebugInfo::mentions(std::string_view prefix) const {
    return any_symbol([&](auto name, bool /*defined*/) { return name.starts_with(prefix); });
}

/// libdw's own index is .debug_aranges, which Clang does not write.
void DebugInfo::index_units() {
    Dwarf_Addr bias = 0;
    for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module_, unit, &bias)) != nullptr;) {
        Dwarf_Addr base = 0, begin = 0, end = 0;
        for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &begin, &end)) > 0;)
            if (begin != 0) // Code that the linker discarded.
                units_.push_back({begin + bias, end + bias, dwarf_dieoffset(unit)});
    }
    indexed_ = true;
}

Location DebugInfo::locate_call(std::uint64_t address) {
    const Dwarf_Addr call = address - 1;
    Location location;
    GElf_Sym symbol;
    GElf_Off offset = 0;
    const char* name =
        dwfl_module_addrinfo(module_, call, &offset, &symbol, nullptr, nullptr, nullptr);
    // In a stripped binary the nearest symbol may be some other function.
    if (name != nullptr && offset < symbol.st_size)
        location = {demangle(name), offset + 1};

    if (!indexed_)
        index_units();
    const auto range = std::ranges::find_if(
        units_, [&](const Range& unit) { return unit.begin <= call && call < unit.end; });
    Dwarf_Addr bias = 0;
    Dwarf_Die unit;
    if (range != units_.end() &&
        dwarf_offdie(dwfl_module_getdwarf(module_, &bias), range->unit, &unit) != nullptr)
        add_source(location, unit, call - bias);
    return location;
}

} // namespace mpitap::store
