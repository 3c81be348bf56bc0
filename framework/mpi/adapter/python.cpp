// Frames are read only while the thread holds the GIL of its own accord. For the calls around which
// mpi4py releases it, the line is noted just before, by rebinding mpi4py's PyEval_SaveThread.
#include "framework/mpi/adapter/python.hpp"

#include "framework/mpi/adapter/cpython.hpp"
#include "framework/mpi/adapter/script_lines.hpp"

namespace mpitap::mpi::python {
namespace {

using runtime::LoadedObject;

/// How often a code object has been freed at each address, give or take others that share a
/// counter. It tells new code from what was once at its address. Any interpreter may count.
std::array<std::atomic<std::uint32_t>, 4096> frees;

std::atomic<std::uint32_t>& frees_at(const void* code) {
    return frees[scatter(reinterpret_cast<std::uintptr_t>(code)) % frees.size()];
}

/// Guarded by the GIL, as mpi4py can be loaded into only one interpreter.
class Lines {
public:
    Lines(const CPython& interpreter, const LoadedObject& module)
        : python(interpreter), records(std::filesystem::path(module.path()).parent_path()) {}

    /// The innermost line that is the user's, or else the innermost.
    std::uint32_t current() noexcept {
        std::uint32_t found = records.none();
        try {
            for (const void* frame = python.top_frame(); frame != nullptr;
                 frame = python.previous(frame)) {
                const void* code = python.code(frame);
                if (code == nullptr)
                    continue;
                const Instruction& at = instruction(code, python.offset(frame, code));
                if (!at.passed_over)
                    return at.line;
                if (found == records.none())
                    found = at.line;
            }
        } catch (const std::exception&) { // Out of memory: the call still counts.
            return records.none();
        }
        return found;
    }

    const CPython python;
    ScriptLines records;

private:
    struct Instruction {
        const void* code = nullptr;
        std::uint32_t frees = 0;
        std::uint32_t line = 0;
        bool passed_over = false;
    };

    const Instruction& instruction(const void* code, int offset) {
        const std::uint64_t key = reinterpret_cast<std::uintptr_t>(code) +
                                  std::uint64_t{static_cast<std::uint32_t>(offset)} * 0x9e3779;
        const Instruction* known = index_.find(key);
        if (known != nullptr && known->code == code &&
            known->frees == frees_at(code).load(std::memory_order_relaxed)) [[likely]]
            return *known;
        return learn(key, code, offset);
    }

    [[gnu::noinline]] const Instruction& learn(std::uint64_t key, const void* code, int offset) {
        constexpr std::size_t most_known = 1 << 14;
        if (instructions_.size() == most_known) {
            std::destroy_at(&index_);
            std::construct_at(&index_);
            instructions_.clear();
        }
        Instruction* known = index_.find(key);
        if (known == nullptr)
            known = &index_.add(key, instructions_.emplace_back());
        const std::string file = python.file(code);
        const int line = python.line(code, offset);
        return *known = {code, frees_at(code),
                         line > 0 ? records.record(file, line, python.name(code)) : records.none(),
                         line <= 0 || records.is_plumbing(file)};
    }

    Lookup<Instruction> index_;
    std::deque<Instruction> instructions_;
};

// Set before anything is rebound, and never destroyed.
Lines* lines = nullptr;
void* (*save_thread)() = nullptr;
void (*restore_thread)(void*) = nullptr;
void (*free_code)(void*) = nullptr;

/// The lines at which this thread has released the GIL: several if MPI calls back into Python.
struct Releases {
    std::uint32_t depth;
    std::array<std::uint32_t, 15> lines;
};
[[gnu::tls_model("initial-exec")]] constinit thread_local Releases releases{};

void* on_save_thread() {
    const std::uint32_t line = lines->current();
    if (Releases& own = releases; own.depth++ < own.lines.size())
        own.lines[own.depth - 1] = line;
    return save_thread();
}

/// Not noexcept: at shutdown, Python ends a daemon thread in here by unwinding.
void on_restore_thread(void* state) {
    if (Releases& own = releases; own.depth > 0)
        --own.depth;
    restore_thread(state);
}

void on_free_code(void* code) {
    frees_at(code).fetch_add(1, std::memory_order_relaxed);
    free_code(code);
}

void start_following(const LoadedObject& module) {
    const auto python = CPython::find();
    if (!python || !LoadedObject::look_up(save_thread, "PyEval_SaveThread") ||
        !LoadedObject::look_up(restore_thread, "PyEval_RestoreThread"))
        return;
    lines = new Lines(*python, module);
    free_code = reinterpret_cast<void (*)(void*)>(*python->code_destructor());
    std::atomic_ref(*python->code_destructor()) = reinterpret_cast<void*>(&on_free_code);
    if (!module.rebind("PyEval_RestoreThread", reinterpret_cast<void*>(&on_restore_thread)) ||
        !module.rebind("PyEval_SaveThread", reinterpret_cast<void*>(&on_save_thread)))
        return;
    module_start = module.base();
    module_size = module.size();
}

} // namespace

bool follow(const void* caller) {
    const auto module = LoadedObject::containing(caller);
    if (!module || module->symbol("PyInit_MPI") == nullptr)
        return false;
    [[maybe_unused]] static const bool once = (start_following(*module), true);
    return is_followed(caller);
}

std::uint32_t current_line() noexcept {
    if (lines->python.holds_gil())
        return lines->current();
    const std::uint32_t innermost = releases.depth - 1;
    return innermost < releases.lines.size() ? releases.lines[innermost] : lines->records.none();
}

} // namespace mpitap::mpi::python
