#include "framework/cli/manual/pages.hpp"

#include "framework/cli/inventory.hpp"
#include "framework/cli/manual/page.hpp"
#include "framework/store/read/columns.hpp"

#include <fmt/format.h>

#include <fstream>

namespace mpitap::cli::manual {
namespace {

namespace fs = std::filesystem;
using Groups = std::vector<Inventory::Group>;
using Blocks = std::vector<Page::Block>;

Paragraph description_of(const Command& command) {
    const std::string rest = command.description();
    return {command.summary + (command.summary.ends_with('.') ? "" : ".") +
            (rest.empty() ? "" : "\n" + rest)};
}

List options_of(const Command& command) {
    List list{{"Option", "Meaning"}};
    for (const auto* options : {&command.arguments, &command.options})
        for (const Option& option : *options)
            list.rows.push_back({option.spelling(), option.help});
    return list;
}

Code examples_of(const Command& command) {
    Code code{.lines = {}, .runnable = true};
    for (const auto& [line, purpose] : command.examples())
        code.lines.insert(code.lines.end(), {"# " + purpose, line});
    return code;
}

Paragraph exit_status() {
    return {"mpitap exits with 0 for success, 1 for a failure and 2 for bad usage. Once it has "
            "started a job, 'mpitap run' exits as that does."};
}

Page page_of(const Command& command) {
    Page page{command.is_subcommand ? "mpitap-" + command.name : command.name, 1, command.summary};
    page.sections = {{"Synopsis", {Code{{command.synopsis()}}}},
                     {"Description", {description_of(command)}}};
    List subcommands{{"Command", "Purpose"}};
    for (const Command& each : command.subcommands)
        subcommands.rows.push_back({each.name, each.summary});
    if (!subcommands.rows.empty())
        page.sections.push_back({"Commands", {subcommands}});
    page.sections.push_back({"Options", {options_of(command)}});
    page.sections.push_back({"Exit status", {exit_status()}});
    if (!command.examples().empty())
        page.sections.push_back({"Examples", {examples_of(command)}});
    return page;
}

Page page_of_all(const Command& top) {
    Page page{top.name, 1, top.summary, {{"Description", {description_of(top), exit_status()}}}};
    if (!top.examples().empty())
        page.sections.front().blocks.emplace_back(examples_of(top));
    for (const Command& command : top.subcommands) {
        Blocks blocks{Code{{command.synopsis()}}, description_of(command), options_of(command)};
        if (!command.examples().empty())
            blocks.emplace_back(examples_of(command));
        page.sections.push_back({command.title(), blocks});
    }
    return page;
}

Page page_of_parameters(const Groups& groups) {
    const List sources{
        {"Source", "Who sets it"},
        {{"PREFIX/etc/mpitap/params-override.yaml", "The site, for what users may not change"},
         {"--mca NAME VALUE", "The command line"},
         {"MPITAP_MCA_NAME", "The environment, with NAME in lower case"},
         {"--config FILE", "The command line; the last file first"},
         {"~/.config/mpitap/params.yaml", "The user"},
         {"PREFIX/etc/mpitap/params.yaml", "The site"}}};
    Page page{"mpitap-parameters", 5, "The settings of mpitap and its components"};
    page.sections.push_back(
        {"Description",
         {Paragraph{"The first of these that sets a parameter wins. A file is YAML, flat or "
                    "nested; nested names are joined by underscores."},
          sources,
          Paragraph{
              "Levels 1-3 are for users, 4-6 for tuners and 7-9 for developers. 'mpitap "
              "info --all' shows the values in force, and the parameters of other plugins."}}});
    for (const auto& group : groups) {
        Page::Section section{group.framework == "mca" ? "General"
                              : group.entry == nullptr ? "Framework " + group.framework
                                                       : group.framework + " " + group.name,
                              {},
                              true};
        if (group.entry != nullptr)
            section.blocks.emplace_back(
                Paragraph{std::string(group.entry->descriptor->description) + "."});
        List list{{"Parameter", "Default", "Level", "Meaning"}};
        for (const params::Setting* setting : group.settings) {
            const Parameter& declared = setting->declaration;
            list.rows.push_back({setting->name, std::string(declared.default_value),
                                 std::to_string(declared.level), explanation(declared)});
        }
        if (!list.rows.empty())
            section.blocks.emplace_back(list);
        page.sections.push_back(section);
    }
    return page;
}

Page page_of_tables(const Groups& groups) {
    Page page{"mpitap-tables", 7, "The tables of a run, and their columns"};
    for (const auto& group : groups)
        for (const Sheet& table : group.tables) {
            List columns{{"Column", "Type", "Unit", "Rule", "Meaning"}};
            for (const Field& field : table.fields)
                columns.rows.push_back({field.name, std::string(store::name_of(field.type)),
                                        field.unit, std::string(store::name_of(field.rule)),
                                        field.help});
            const std::string origin = group.entry != nullptr
                                           ? " From the " + group.name + " " + group.framework + "."
                                           : "";
            page.sections.push_back(
                {table.name, {Paragraph{table.help + "." + origin}, columns}, true});
        }
    std::ranges::sort(page.sections, {}, &Page::Section::title);
    page.sections.insert(
        page.sections.begin(),
        {"Description",
         {Paragraph{"'mpitap report DIR --list' names a run's tables, and --table prints one. Rows "
                    "that agree in their key columns combine by each other column's rule: sum, "
                    "min, max, or the one that the row's own rule column names. An unknown is "
                    "empty in CSV and null in JSON."}}});
    return page;
}

void write(const fs::path& file, const std::string& text) {
    fs::create_directories(file.parent_path());
    if (!(std::ofstream(file) << text << std::flush))
        throw std::runtime_error("cannot write " + file.string());
}

/// Each with references to the others: all of them from the first, and else the general ones.
void write_man_pages(const std::vector<Page>& pages, const std::string& date,
                     const fs::path& directory) {
    for (Page page : pages) {
        Words others;
        for (const Page& other : pages)
            if (other.name != page.name &&
                (page.name == pages[0].name || other.name == pages[0].name || other.volume != 1))
                others.push_back(fmt::format("{}({})", other.name, other.volume));
        page.sections.push_back({"See also",
                                 {Paragraph{params::join(others)},
                                  Paragraph{"The guides start at share/doc/mpitap/README.md, in "
                                            "the directory where mpitap is installed."}}});
        write(directory / fmt::format("man{1}/{0}.{1}", page.name, page.volume),
              to_roff(page, date));
    }
}

} // namespace

int write_pages(const Command& top, const std::string& plugins, const std::string& date,
                const fs::path& directory) {
    const auto installation =
        plugins.empty() ? mca::Installation::of_command() : mca::Installation{directory};
    const mca::Configuration configuration(mca::Configuration::Role::command, installation,
                                           {{"mca_component_path", plugins, "--plugins"}});
    for (const mca::Entry& entry : configuration.entries())
        if (entry.descriptor == nullptr)
            throw std::runtime_error(entry.fault);
    const Groups groups = groups_of(configuration);
    const Page parameters = page_of_parameters(groups), tables = page_of_tables(groups);
    write(directory / "reference/commands.md", to_markdown(page_of_all(top), "Commands"));
    write(directory / "reference/parameters.md", to_markdown(parameters, "Parameters"));
    write(directory / "reference/tables.md", to_markdown(tables, "Tables"));

    std::vector<Page> pages{page_of(top)};
    for (const Command& command : top.subcommands)
        pages.push_back(page_of(command));
    pages.insert(pages.end(), {parameters, tables});
    write_man_pages(pages, date, directory);
    return 0;
}

} // namespace mpitap::cli::manual
