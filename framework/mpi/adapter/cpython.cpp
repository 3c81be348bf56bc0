#include "framework/mpi/adapter/cpython.hpp"

#include "framework/runtime/loaded_object.hpp"

#include <array>

namespace mpitap::mpi {
namespace {

using runtime::LoadedObject;

constexpr int absent = CPython::absent;

// clang-format off
constexpr std::array<CPython::Layout, 6> layouts{{
    //        thread      frame                   code
    {"3.9.",  24, absent, 24, 32, 104, absent, 1, 104, 112, 176, 48},
    {"3.10.", 24, absent, 24, 32, 96,  absent, 2, 104, 112, 176, 48},
    {"3.11.", 56, 8,      48, 32, 56,  absent, 0, 112, 128, 184, 48},
    {"3.12.", 56, 0,      8,  0,  56,  70,     0, 112, 128, 192, 40},
    {"3.13.", 72, absent, 8,  0,  56,  70,     0, 112, 128, 200, 40},
    {"3.14.", 72, absent, 8,  0,  56,  74,     0, 112, 128, 208, 40},
}};
// clang-format on

// The same in all of those.
constexpr int type_size = 32, type_destructor = 48, string_length = 16, string_state = 32;

void append_utf8(std::string& text, std::uint32_t letter) {
    // A byte of a file's name that is not UTF-8 is kept as a lone surrogate (PEP 383).
    if (letter < 0x80 || (letter >= 0xdc80 && letter <= 0xdcff)) {
        text += static_cast<char>(letter);
        return;
    }
    int following = letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
    text += static_cast<char>(0xff80U >> following | letter >> 6 * following);
    while (following-- > 0)
        text += static_cast<char>(0x80 | (letter >> 6 * following & 0x3f));
}

} // namespace

std::optional<CPython> CPython::find() {
    CPython python;
    const char* (*version)() = nullptr;
    if (!LoadedObject::look_up(version, "Py_GetVersion") ||
        !LoadedObject::look_up(python.code_type_, "PyCode_Type") ||
        !LoadedObject::look_up(python.own_state_, "PyGILState_GetThisThreadState") ||
        !LoadedObject::look_up(python.line_at_, "PyCode_Addr2Line") ||
        (!LoadedObject::look_up(python.current_state_, "PyThreadState_GetUnchecked") &&
         !LoadedObject::look_up(python.current_state_, "_PyThreadState_UncheckedGet")))
        return std::nullopt;
    // Such as "3.11.2 (main, ...". Layouts are settled by the first release candidate.
    const std::string_view text = version();
    if (text.substr(0, text.find(' ')).find_first_of("ab") != std::string_view::npos)
        return std::nullopt;
    for (const Layout& layout : layouts)
        // The size tells a build with larger objects, such as a free-threaded one.
        if (text.starts_with(layout.version) &&
            field<std::int64_t>(python.code_type_, type_size) == layout.code_size) {
            python.layout_ = layout;
            return python;
        }
    return std::nullopt;
}

void** CPython::code_destructor() const {
    return reinterpret_cast<void**>(code_type_ + type_destructor);
}

std::string CPython::utf8(const void* string) const {
    constexpr std::int64_t longest = 4096;
    constexpr unsigned compact = 0x20, ascii = 0x40;
    const auto state = field<unsigned>(string, string_state);
    const std::size_t width = state >> 2 & 7;
    // PyCompactUnicodeObject adds two words, and a third for as long as the base had its `wstr`.
    const int wide_size = layout_.ascii_size == 48 ? 72 : 56;
    const char* letters = (state & compact) == 0
                              ? field<const char*>(string, wide_size)
                              : static_cast<const char*>(string) +
                                    ((state & ascii) != 0 ? layout_.ascii_size : wide_size);
    std::string text;
    for (auto left = std::min(field<std::int64_t>(string, string_length), longest);
         left > 0 && width != 0; --left, letters += width) {
        std::uint32_t letter = 0;
        std::memcpy(&letter, letters, width);
        append_utf8(text, letter);
    }
    return text;
}

} // namespace mpitap::mpi
