// CPython's frames, read from memory with no header of its own. Frames, and the code that they
// run, may be read only by the thread that holds the GIL: at shutdown, another frees them.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>

namespace mpitap::mpi {

class CPython {
public:
    /// Offsets in one minor version's structures, as its headers give them.
    struct Layout {
        std::string_view version;
        int thread_frame;     ///< In PyThreadState.
        int through = absent; ///< In the _PyCFrame, if `thread_frame` leads to one.
        int previous, code, position, owner = absent; ///< In a frame.
        int position_unit = 0;     ///< In bytes if the position is an index; 0 for a pointer.
        int file, name, code_size; ///< In PyCodeObject. The instructions follow it.
        int ascii_size;            ///< Of PyASCIIObject.
    };
    static constexpr int absent = -1;

    /// Nothing unless this process has an interpreter whose layout is known.
    static std::optional<CPython> find();

    /// The innermost frame of the calling thread, which holds the GIL; null if it has none.
    const void* top_frame() const {
        const void* frame = field(current_state_(), layout_.thread_frame);
        return layout_.through == absent ? frame : field(frame, layout_.through);
    }
    bool holds_gil() const {
        const void* state = current_state_(); // Before 3.12, of whichever thread holds it.
        return state != nullptr && state == own_state_();
    }

    const void* previous(const void* frame) const { return field(frame, layout_.previous); }
    /// Null for the frames that mark an entry from C.
    const void* code(const void* frame) const {
        constexpr char owned_by_c = 3;
        constexpr std::uintptr_t tags = 3;
        if (layout_.owner != absent && field<char>(frame, layout_.owner) >= owned_by_c)
            return nullptr;
        return reinterpret_cast<const void*>(field<std::uintptr_t>(frame, layout_.code) & ~tags);
    }
    /// Of the frame's current instruction, in bytes.
    int offset(const void* frame, const void* code) const {
        if (layout_.position_unit != 0)
            return field<int>(frame, layout_.position) * layout_.position_unit;
        return static_cast<int>(field<const char*>(frame, layout_.position) -
                                static_cast<const char*>(code)) -
               layout_.code_size;
    }

    /// Not positive if the instruction has none.
    int line(const void* code, int offset) const { return line_at_(code, offset); }
    std::string file(const void* code) const { return utf8(field(code, layout_.file)); }
    std::string name(const void* code) const { return utf8(field(code, layout_.name)); }

    /// Where the interpreter finds the function that frees a code object.
    void** code_destructor() const;

private:
    template <class T = const void*>
    static T field(const void* object, int offset) {
        T value;
        std::memcpy(&value, static_cast<const char*>(object) + offset, sizeof value);
        return value;
    }
    std::string utf8(const void* string) const;

    Layout layout_{};
    // None of these allocates, locks or needs the GIL.
    const void* (*current_state_)() = nullptr;
    const void* (*own_state_)() = nullptr;
    int (*line_at_)(const void*, int) = nullptr;
    char* code_type_ = nullptr;
};

} // namespace mpitap::mpi
