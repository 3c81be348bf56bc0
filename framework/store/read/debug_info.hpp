// Function, file and line for addresses in one binary, through libdw.
#pragma once

#include <cstdint>
#include <ctime>
#include <functional>
#include <memory>
#include <string>
#include <vector>

struct Dwfl;
struct Dwfl_Module;

namespace mpitap::store {

/// Empty and zero where nothing is known.
struct Location {
    std::string symbol{};     ///< Demangled.
    std::uint64_t offset = 0; ///< From the symbol.
    std::string file{};
    int line = 0;
};

class DebugInfo {
public:
    /// Throws std::runtime_error if `path` cannot be read as ELF.
    explicit DebugInfo(const std::string& path);

    std::string fingerprint() const;
    timespec time() const; ///< When the file was written.
    bool defines(std::string_view symbol) const;
    /// Whether it defines or refers to a symbol whose name starts so.
    bool mentions(std::string_view prefix) const;

    /// Of the call that returns to `address`.
    Location locate_call(std::uint64_t address);

private:
    struct Range {
        std::uint64_t begin, end, unit;
    };

    bool any_symbol(const std::function<bool(std::string_view name, bool defined)>& fits) const;
    void index_units();

    std::string path_;
    std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
    Dwfl_Module* module_ = nullptr;
    std::vector<Range> units_;
    bool indexed_ = false;
};

} // namespace mpitap::store
