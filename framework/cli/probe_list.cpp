#include "framework/cli/probe_list.hpp"

#include "framework/store/files.hpp"

#include <mpitap/probe_text.hpp>

#include <fcntl.h>
#include <gelf.h>
#include <set>

namespace mpitap::cli {
namespace {

std::string sections_named(const std::string& binary, std::string_view wanted) {
    const store::File file(binary, O_RDONLY | O_NONBLOCK);
    elf_version(EV_CURRENT);
    const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(file.descriptor(), ELF_C_READ, nullptr),
                                                  elf_end);
    std::size_t names = 0;
    if (elf_kind(elf.get()) != ELF_K_ELF || elf_getshdrstrndx(elf.get(), &names) != 0)
        throw std::runtime_error(binary +
                                 " is not an executable, a shared library or an object file");
    std::string content;
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
        GElf_Shdr header;
        const char* name = gelf_getshdr(section, &header) != nullptr
                               ? elf_strptr(elf.get(), names, header.sh_name)
                               : nullptr;
        if (const Elf_Data* data =
                name != nullptr && name == wanted ? elf_getdata(section, nullptr) : nullptr;
            data != nullptr && data->d_buf != nullptr)
            content.append(static_cast<const char*>(data->d_buf), data->d_size);
    }
    return content;
}

} // namespace

ProbeList::ProbeList(const std::string& binary)
    : texts_(sections_named(binary, "mpitap_probe_texts")),
      sheet_{.fields = {{"group"}, {"name"}, {"kind"}, {"unit"}, {"description"}, {"format"}}} {
    std::set<Sheet::Row> rows; // Each file that declares a probe leaves a copy.
    std::string_view rest = texts_;
    const auto next_field = [&] {
        const std::string_view field = rest.substr(0, rest.find('\0'));
        rest.remove_prefix(std::min(field.size() + 1, rest.size()));
        return field;
    };
    for (std::size_t start = 0; (start = rest.find_first_not_of('\0')) != std::string_view::npos;) {
        rest.remove_prefix(start);
        const auto text = ProbeText::from(next_field);
        rows.insert({text.group, text.name, text.kind, text.unit, text.description, text.format});
    }
    sheet_.rows.assign_range(rows);
}

} // namespace mpitap::cli
