#include "framework/mpi/adapter/unseen.hpp"

#include "framework/mpi/adapter/library.hpp"
#include "params/words.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <set>

namespace mpitap::mpi {
namespace {

// NOLINTNEXTLINE(modernize-avoid-c-arrays): too long for deduction.
constexpr std::string_view wrapped[] = {
#define MPITAP_WRAPPER(number, name, ...) #name,
#include "wrappers.def"
#undef MPITAP_WRAPPER
};
static_assert(std::is_sorted(std::begin(wrapped), std::end(wrapped)));

/// Clocks, accessors and conversions of handles, which are not recorded on any library.
bool is_left_out(std::string_view name) {
    return std::ranges::any_of(
        std::array{"Wtime", "Wtick", "2c", "2f", "2f08", "toint", "fromint", "Async_get_state"},
        [&](const char* ending) { return name.ends_with(ending); });
}

/// MPI_Send_c for mpi_send_f08ts_large_. Empty if `name` is not MPI's.
std::string spelled_in_c(std::string_view name) {
    if (name.starts_with("MPI_") || name.starts_with("MPIX_"))
        return std::string(name);
    if (!name.starts_with("mpi_") && !name.starts_with("mpix_"))
        return {};
    std::string spelled(
        name.substr(0, std::min(name.find("_f08"), name.find_last_not_of('_') + 1)));
    for (char& letter : std::span(spelled).first(std::min(spelled.size(), name.find('_') + 2)))
        letter = static_cast<char>(std::toupper(letter));
    return name.ends_with("_large_") ? spelled + "_c" : spelled;
}

} // namespace

void note_unseen_imports(const runtime::LoadedObject& binary) {
    std::set<std::string> unseen;
    binary.for_each_import([&](const runtime::LoadedObject::Import& import) {
        const std::string name = spelled_in_c(import.name);
        if (!name.empty() && !std::ranges::binary_search(wrapped, std::string_view(name)) &&
            !is_left_out(name) && global_symbol(("P" + name).c_str()) != nullptr)
            unseen.insert(name);
    });
    if (unseen.empty())
        return;
    const std::filesystem::path path =
        *binary.path() != '\0' ? binary.path() : program_invocation_name;
    process->warn(path.filename().string() +
                  " imports functions that are newer than mpitap's mpi.h, so any calls to them are "
                  "in no figure: " +
                  params::join({unseen.begin(), unseen.end()}, ", ") +
                  "; to see them, configure mpitap --with-mpi=MPICC of this library");
}

} // namespace mpitap::mpi
