#include "framework/store/read/algebra/saved.hpp"

#include "framework/store/files.hpp"
#include "framework/store/layout.hpp"
#include "framework/store/read/algebra/mean.hpp"
#include "framework/store/read/progress.hpp"
#include "params/words.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace mpitap::store::algebra {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

fs::path owner_of(const Directory& directory) {
    return directory.path() / "owner";
}

fs::path tables_of(const Directory& directory) {
    return directory.path() / "tables.cbor";
}

struct ToJson {
    json operator()(std::monostate /*unknown*/) const { return nullptr; }
    json operator()(auto value) const { return value; }
};

json encode(const Sheet& sheet) {
    json table{{"name", sheet.name},
               {"help", sheet.help},
               {"columns", json::array()},
               {"cells", json::array()}};
    for (const Field& field : sheet.fields)
        table["columns"].push_back({field.name, field.type, field.rule, field.unit, field.help});
    auto& cells = table["cells"].get_ref<json::array_t&>();
    cells.reserve(sheet.rows.size() * sheet.fields.size());
    for (const auto& row : sheet.rows)
        for (const Value& value : row)
            cells.push_back(std::visit(ToJson{}, value));
    return table;
}

/// Each table is encoded by itself, as a byte string, so that it is decoded only when asked for.
json encode(const Operand& operand, bool whole) {
    json run{{"name", operand.name},
             {"difference", operand.run->origin() == Run::Origin::difference},
             {"notes", json::array()},
             {"tables", json::array()}};
    for (const auto& note : operand.run->notes())
        run["notes"].push_back({note, operand.run->lack_of(note)});
    Progress progress("saving " + operand.name);
    const auto names = operand.table_names();
    for (const auto& name : names) {
        progress.show(static_cast<double>(run["tables"].size()) /
                      static_cast<double>(names.size()));
        json table = whole ? encode(*operand.run->table(name)) : encode(operand.table(name));
        table["cells"] = json::binary(json::to_cbor(table["cells"]));
        run["tables"].push_back(std::move(table));
    }
    return run;
}

class SavedRun final : public Tables {
public:
    explicit SavedRun(json saved)
        : saved_(std::move(saved)),
          origin_(saved_.at("difference") ? Origin::difference : Origin::job) {
        for (const json& note : saved_.at("notes"))
            add_note(note.at(0), note.at(1));
        for (const json& table : saved_.at("tables")) {
            Sheet sheet{table.at("name"), table.at("help")};
            for (const json& column : table.at("columns"))
                sheet.fields.push_back(
                    {column.at(0), column.at(1), column.at(2), column.at(3), column.at(4)});
            add_table(std::move(sheet), [this, &cells = table.at("cells").get_binary()](
                                            Sheet& empty) { fill(json::from_cbor(cells), empty); });
        }
    }

    Origin origin() const override { return origin_; }

private:
    void fill(const json& cells, Sheet& sheet) {
        for (auto cell = cells.begin(); cell != cells.end();) {
            auto& row = sheet.rows.emplace_back(sheet.fields.size());
            for (Value& value : row)
                value = decode(*cell++);
        }
    }

    Value decode(const json& cell) {
        return cell.is_string()           ? keep(cell.get_ref<const std::string&>())
               : cell.is_boolean()        ? Value(cell.get<bool>())
               : cell.is_number_integer() ? Value(cell.get<std::int64_t>())
               : cell.is_number()         ? Value(cell.get<double>())
                                          : Value();
    }

    json saved_;
    Origin origin_;
};

std::runtime_error occupied(const Directory& directory) {
    return std::runtime_error(directory.path().string() +
                              " already holds a run; remove it or choose another with -o");
}

} // namespace

void require_vacant(const Directory& directory) {
    if (fs::exists(owner_of(directory)))
        throw occupied(directory);
}

void save(const Operand& result, const Directory& directory) {
    const bool is_mean = dynamic_cast<const MeanRun*>(result.run.get()) != nullptr;
    json runs = json::array();
    for (const Operand& operand : operands_of(result))
        runs.push_back(encode(operand, !is_mean));
    std::string bytes;
    json::to_cbor(runs, bytes);

    if (std::error_code error; !fs::create_directories(directory.path(), error) && error)
        throw std::system_error(error, "cannot write " + directory.path().string());
    if (!create_new(owner_of(directory),
                    fmt::format("mpitap run format {}\n{} {}\n", format_version,
                                is_mean ? "mean" : "difference", digest(bytes))))
        throw occupied(directory);
    try {
        replace(tables_of(directory), bytes);
    } catch (const std::system_error&) {
        fs::remove(owner_of(directory));
        throw;
    }
}

std::shared_ptr<Tables> open_saved(const Directory& directory) {
    directory.check_format();
    const auto lines = params::split(read_all(owner_of(directory)), "\r\n");
    const auto claim = params::split(lines.back(), " ");
    if (claim.front() != "mean" && claim.front() != "difference")
        return nullptr;
    const std::string bytes = read_all(tables_of(directory));
    if (digest(bytes) != claim.back())
        throw std::runtime_error(tables_of(directory).string() + " is damaged or cut short");

    std::vector<Operand> operands;
    for (json& run : json::from_cbor(bytes))
        operands.push_back({run.at("name"), std::make_shared<SavedRun>(std::move(run))});
    if (claim.front() == "mean")
        return std::make_shared<MeanRun>(std::move(operands));
    return operands.at(0).run;
}

} // namespace mpitap::store::algebra
