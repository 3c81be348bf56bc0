#include "framework/cli/inventory.hpp"

#include "framework/cli/reader.hpp"
#include "framework/mpi/adapter/communicator_row.hpp"
#include "framework/mpi/adapter/request_row.hpp"
#include "framework/runtime/current_call.hpp"
#include "framework/runtime/parameter_row.hpp"
#include "framework/store/read/columns.hpp"
#include "params/parse.hpp"

#include <mpitap/wording.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <yaml-cpp/yaml.h>

namespace mpitap::cli {
namespace {

using Json = nlohmann::ordered_json;
using Facts = std::vector<std::pair<std::string, std::string>>;

const char* form_of(const mca::Entry& entry) {
    return entry.direct ? "direct" : entry.plugin.empty() ? "compiled in" : "plugin";
}

Facts facts_of(const mca::Entry& entry) {
    Facts facts{{"form", form_of(entry)}, {"selected", entry.selected ? "yes" : "no"}};
    if (!entry.selected)
        facts.emplace_back("reason", entry.verdict);
    if (!entry.plugin.empty())
        facts.emplace_back("file", entry.plugin);
    if (entry.descriptor != nullptr)
        facts.emplace_back("description", entry.descriptor->description);
    return facts;
}

std::string version_of(const mca::Entry& entry) {
    return std::string(entry.descriptor != nullptr ? entry.descriptor->version : "unknown");
}

void print_heading(const Inventory::Group& group) {
    const mca::Entry* entry = group.entry;
    if (entry == nullptr)
        return fmt::print("\n{}\n",
                          group.framework == "mca" ? "General" : "Framework " + group.framework);
    fmt::print("  {} {}: version {}, {}, {}\n", group.framework, wording::printable(group.name),
               version_of(*entry), form_of(*entry),
               entry->selected ? "selected"
                               : "not selected: " + wording::printable(entry->verdict));
    if (entry->descriptor != nullptr)
        fmt::print("{}", wording::paragraph(entry->descriptor->description, "    "));
}

void print_line(const std::string& path, std::string_view value) {
    const std::string text = wording::printable(value);
    fmt::print("{}:{}\n", path, text.contains(':') ? '"' + text + '"' : text);
}

struct ToJson {
    Json operator()(std::chrono::nanoseconds time) const {
        return std::chrono::duration<double>(time).count();
    }
    Json operator()(const RankSet& set) const {
        return set.ranges.empty() ? Json("all") : Json(set.ranges);
    }
    Json operator()(const auto& value) const { return value; }
};

Json to_json(const params::Setting& setting) {
    const Parameter& declared = setting.declaration;
    return {{"name", setting.name},
            {"type", params::type_name(declared.type)},
            {"value", std::visit(ToJson{}, setting.value)},
            {"source", setting.source},
            {"default", declared.default_value},
            {"valid", params::valid_values(declared)},
            {"level", declared.level},
            {"help", declared.help}};
}

Json to_json(const Sheet& table) {
    Json columns = Json::array();
    for (const Field& field : table.fields)
        columns.push_back({{"name", field.name},
                           {"type", store::name_of(field.type)},
                           {"unit", field.unit},
                           {"rule", store::name_of(field.rule)},
                           {"help", field.help}});
    return {{"name", table.name}, {"help", table.help}, {"columns", columns}};
}

} // namespace

std::vector<Inventory::Group> groups_of(const mca::Configuration& configuration) {
    using Group = Inventory::Group;
    std::vector<Group> groups{{"mca", "base"}};
    groups.front().tables = store::run_sheets();
    for (const Table* table :
         {&runtime::parameters_table, &runtime::threads_table, &runtime::outer_calls_table,
          &mpi::requests_table, &mpi::communicators_table})
        groups.front().tables.push_back(
            store::sheets_of(table->name, table->help, table->columns).front());
    for (const auto& framework : mca::frameworks()) {
        groups.push_back({std::string(framework.name()), "base"});
        for (const mca::Entry& entry : configuration.entries()) {
            if (entry.framework != framework.name())
                continue;
            Group& group = groups.emplace_back(Group{entry.framework, entry.name, &entry});
            if (entry.descriptor != nullptr)
                for (const Table* table : entry.descriptor->tables)
                    for (auto& sheet : sheets_of(entry, *table))
                        group.tables.push_back(std::move(sheet));
        }
    }
    for (const auto& setting : configuration.parameters().settings()) {
        // From the back, so that of module_a_ and module_a_b_ the longer gets its own.
        const auto owner =
            std::find_if(groups.rbegin(), groups.rend() - 1, [&](const Group& group) {
                return setting.name.starts_with(group.framework + "_" + group.name + "_") ||
                       (group.entry == nullptr && setting.name == group.framework);
            });
        owner->settings.push_back(&setting);
    }
    return groups;
}

std::string explanation(const Parameter& parameter) {
    return fmt::format("{} Takes {}.", parameter.help, params::valid_values(parameter));
}

void print_text(const Inventory& inventory) {
    for (const auto& [name, value] : inventory.build)
        fmt::print("{:<15}{}\n", name, value);
    for (const auto& group : inventory.groups) {
        print_heading(group);
        const std::string indent(group.entry != nullptr ? 4 : 2, ' ');
        for (const params::Setting* setting : group.settings) {
            fmt::print("{}{} = {} ({}; level {})\n", indent, setting->name,
                       params::quote(setting->text), wording::printable(setting->source),
                       setting->declaration.level);
            fmt::print("{}",
                       wording::paragraph(explanation(setting->declaration), indent + "    "));
        }
        for (const Sheet& table : group.tables) {
            fmt::print("{}table {}: {}\n", indent, table.name, table.help);
            if (inventory.with_columns)
                for (const Field& field : table.fields)
                    fmt::print("{}    {:<16} {:<8} {:<4} {}\n", indent, field.name,
                               field.unit.empty() ? store::name_of(field.type) : field.unit,
                               store::name_of(field.rule), field.help);
        }
    }
    if (inventory.hidden_settings != 0)
        fmt::print("\n--all shows {}, and each table's columns.\n",
                   wording::count(inventory.hidden_settings, "more parameter"));
}

void print_parsable(const Inventory& inventory) {
    for (const auto& [name, value] : inventory.build)
        print_line("mpitap:" + name, value);
    for (const auto& group : inventory.groups) {
        const std::string owner = fmt::format("mca:{}:{}:", group.framework, group.name);
        if (group.entry != nullptr) {
            print_line(owner + "version:mca", std::to_string(component_abi) + ".0.0");
            print_line(owner + "version:component", version_of(*group.entry));
            for (const auto& [name, value] : facts_of(*group.entry))
                print_line(owner + name, value);
        }
        for (const params::Setting* setting : group.settings) {
            const std::string path = owner + "param:" + setting->name + ":";
            const Parameter& declared = setting->declaration;
            print_line(path + "value", setting->text);
            print_line(path + "source", setting->source);
            print_line(path + "status", "writeable");
            print_line(path + "level", std::to_string(declared.level));
            print_line(path + "help", declared.help);
            for (int number = 0; const auto& choice : params::split(declared.choices))
                print_line(fmt::format("{}enumerator:value:{}", path, number++), choice);
            print_line(path + "deprecated", "no");
            print_line(path + "type", params::type_name(declared.type));
        }
        for (const Sheet& table : group.tables)
            print_line(owner + "table:" + table.name + ":help", table.help);
    }
}

void print_json(const Inventory& inventory) {
    Json all = Json::object();
    for (const auto& [name, value] : inventory.build)
        all[name] = value;
    for (const auto& group : inventory.groups) {
        Json item{{"framework", group.framework}, {"name", group.name}};
        if (group.entry != nullptr) {
            item["version"] = version_of(*group.entry);
            for (const auto& [name, value] : facts_of(*group.entry))
                item[name] = value;
            item["selected"] = group.entry->selected;
        }
        item["parameters"] = item["tables"] = Json::array();
        for (const params::Setting* setting : group.settings)
            item["parameters"].push_back(to_json(*setting));
        for (const Sheet& table : group.tables)
            item["tables"].push_back(to_json(table));
        all["components"].push_back(item);
    }
    fmt::print("{}\n", all.dump(2, ' ', false, Json::error_handler_t::replace));
}

void print_yaml(const Inventory& inventory) {
    for (const auto& group : inventory.groups)
        for (const params::Setting* setting : group.settings) {
            YAML::Emitter value;
            value << setting->text;
            fmt::print("{}# Source: {}\n{}: {}\n\n",
                       wording::paragraph(explanation(setting->declaration), "# "),
                       wording::printable(setting->source), setting->name, value.c_str());
        }
}

} // namespace mpitap::cli
