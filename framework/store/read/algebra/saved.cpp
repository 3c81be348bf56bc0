#include "framework/store/read/algebra/saved.hpp"

#include "framework/store/files.hpp"
#include "framework/store/read/algebra/mean.hpp"
#include "framework/store/read/progress.hpp"

#include <nlohmann/json.hpp>

namespace mpitap::store::algebra {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

struct ToJson {
    json operator()(std::monostate /*unknown*/) const { return nullptr; }
    json operator()(auto value) const { return value; }
};

/// A table's cells are one array in a byte string, which is decoded only when it is asked for. The
/// array has no stated length, so that a large table can come in parts.
json encode(const Operand& operand, const std::string& name, bool whole) {
    constexpr std::uint8_t array_begins = 0x9f, array_ends = 0xff;
    json table{{"name", name}, {"columns", json::array()}};
    json::binary_t::container_type cells{array_begins};
    const auto add = [&](const Sheet& sheet, Part part) {
        for (const auto& row : sheet.rows)
            for (const Value& value : row)
                json::to_cbor(std::visit(ToJson{}, value), cells);
        if (!part.last)
            return;
        table["help"] = sheet.help;
        for (const Field& field : sheet.fields)
            table["columns"].push_back(
                {field.name, field.type, field.rule, field.unit, field.help});
    };
    if (whole || operand.keeps_columns_of(name))
        operand.run->read_in_parts(name, add);
    else
        add(*operand.table(name), {});
    cells.push_back(array_ends);
    table["cells"] = json::binary(std::move(cells));
    return table;
}

/// The operands of a mean need only what recurs; a difference is saved whole.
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
        run["tables"].push_back(encode(operand, name, whole));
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

std::vector<Operand> decode(const std::string& bytes) {
    std::vector<Operand> operands;
    for (json& run : json::from_cbor(bytes))
        operands.push_back({run.at("name"), std::make_shared<SavedRun>(std::move(run))});
    return operands;
}

} // namespace

void save(const Operand& result, const Directory& directory) {
    const bool is_mean = dynamic_cast<const MeanRun*>(result.run.get()) != nullptr;
    json runs = json::array();
    for (const Operand& operand : operands_of(result))
        runs.push_back(encode(operand, !is_mean));
    std::string bytes;
    json::to_cbor(runs, bytes);

    if (std::error_code error; !fs::create_directories(directory.path(), error) && error)
        throw std::system_error(error, "cannot write " + directory.path().string());
    Draft draft(directory.tables_file());
    draft.write(bytes);
    if (!directory.claim_for_result({is_mean, digest(bytes)}))
        throw directory.occupied();
    try {
        draft.commit();
    } catch (const std::system_error&) {
        directory.abandon();
        throw;
    }
}

std::shared_ptr<Tables> open_saved(const Directory& directory) {
    directory.check_format();
    const auto damaged = [](const fs::path& file) {
        return std::runtime_error(file.string() + " is damaged or cut short");
    };
    const auto result = directory.result();
    if (!result && fs::exists(directory.tables_file()) && directory.rank_files().empty())
        throw damaged(directory.owner_file());
    if (!result)
        return nullptr;
    const std::string bytes = read_all(directory.tables_file());
    if (digest(bytes) != result->digest)
        throw damaged(directory.tables_file());

    auto operands = decode(bytes);
    if (result->is_mean)
        return std::make_shared<MeanRun>(std::move(operands));
    return operands.at(0).run;
}

} // namespace mpitap::store::algebra
