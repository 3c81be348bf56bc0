#include "framework/store/read/algebra/alignment.hpp"

#include "framework/store/files.hpp"
#include "framework/store/read/combine.hpp"

#include <fmt/format.h>

#include <utility>

namespace mpitap::store::algebra {
namespace {

/// A missing row of these is something that the run did not have, and not a count of zero.
bool lists_what_exists(const Sheet& sheet) {
    return sheet.name.starts_with("run.") ||
           std::ranges::any_of(sheet.fields,
                               [](const Field& field) { return field.rule == Rule::meaning; });
}

/// The rows of `sheet` for its mean rank. Each has in `rank` how many ranks it covers: if
/// the sheet `counts`, all that were `recording`.
std::vector<Sheet::Row> mean_rank_of(const Sheet& sheet, std::int64_t recording, bool counts) {
    std::vector<std::string> keys;
    for (const Field& field : sheet.fields)
        if (is_key(field.rule) && field.name != "rank")
            keys.push_back(field.name);
    const Sheet totals = group(sheet, keys);
    const auto ranks = sheet.find("ranks") ? std::nullopt : totals.find("ranks");
    std::vector<Sheet::Row> rows(totals.rows.size(), Sheet::Row(sheet.fields.size()));
    for (std::size_t column = 0; column < sheet.fields.size(); ++column) {
        const auto from = totals.find(sheet.fields[column].name);
        const auto partly = totals.find(sheet.fields[column].name + "_ranks");
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const Sheet::Row& total = totals.rows[i];
            const std::int64_t present = ranks ? integer(total[*ranks]) : recording;
            const std::int64_t covered =
                (counts ? recording : present) - (partly ? present - integer(total[*partly]) : 0);
            if (!from)
                rows[i][column] = covered;
            else if (known(total[*from]) && rule_of(totals, total, *from) == Rule::sum)
                rows[i][column] = number(total[*from]) / static_cast<double>(covered);
            else
                rows[i][column] = total[*from];
        }
    }
    return rows;
}

} // namespace

Sheet::Row Line::copy_for(const Sheet& sheet) const {
    Sheet::Row row;
    row.reserve(sheet.fields.size());
    row.assign(latest_->begin(), latest_->end());
    return row;
}

Rule Line::rule(std::size_t column) const {
    return rule_of(*columns_, *latest_, column);
}

std::span<const Value> Line::samples(std::size_t column) const {
    const bool recorded = std::ranges::any_of(
        rows_, [&](const Sheet::Row* row) { return row != nullptr && known((*row)[column]); });
    samples_.clear();
    for (std::size_t i = 0; i < rows_.size(); ++i) {
        const Sheet::Row* row = rows_[i] != nullptr ? rows_[i] : zeros_[i];
        samples_.push_back(recorded && row != nullptr ? (*row)[column] : Value());
    }
    return samples_;
}

Alignment::Alignment(std::vector<Operand> operands, Tables& result)
    : operands_(std::move(operands)), result_(result), renamed_(operands_.size()),
      former_(operands_.size()) {
    std::map<std::string, std::vector<Sheet>> versions;
    for (std::size_t i = 0; i < operands_.size(); ++i) {
        const Operand& operand = operands_[i];
        if ((operand.run->origin() == Run::Origin::difference) !=
            (operands_.front().run->origin() == Run::Origin::difference))
            throw std::invalid_argument(fmt::format(
                "of {} and {}, only one is a difference, so their figures do not mean the same",
                operands_.front().name, operand.name));
        for (const auto& name : operand.table_names())
            versions[name].push_back(operand.columns(name).value());
        for (const auto& note : operand.run->notes())
            result.add_note(operand.name + ": " + note, operand.run->lack_of(note));
    }
    SiteMap builds;
    for (std::size_t i = operands_.size(); i-- > 0;)
        name_sites(i, builds);
    for (const auto& [name, sheets] : versions) {
        std::vector<const Sheet*> each;
        for (const Sheet& sheet : sheets)
            each.push_back(&sheet);
        for (const auto& clash : tables_.emplace(name, each).first->second.clashes())
            result.add_note(clash, Lack::nothing);
    }
}

/// `builds` has the build of each site that is named so far; none for those of the last operand.
void Alignment::name_sites(std::size_t operand, SiteMap& builds) {
    Run &own = *operands_[operand].run, &last = *operands_.back().run;
    const SiteMap matched = &own != &last ? match_sites(own, last) : SiteMap();
    for (const Record& site : own.records("run.sites")) {
        const std::string_view before = text(site["site"]),
                               build = &own != &last ? text(site["build"]) : "";
        std::string_view name = before;
        if (const auto partner = matched.find(before); partner != matched.end())
            name = partner->second;
        else if (builds.emplace(before, build).first->second != build)
            name = result_.keep(fmt::format("{} (build {})", before, digest(build).substr(0, 6)));
        former_[operand].emplace(name, before);
        if (name != before)
            renamed_[operand].emplace(before, name);
    }
}

std::string_view Alignment::former_name(std::size_t operand, std::string_view site) const {
    const auto found = former_[operand].find(site);
    return found != former_[operand].end() ? found->second : "";
}

/// A site, or a label such as `MPI_Comm_split at solve.c:40 #2`.
void Alignment::rename(std::size_t operand, Value& cell) const {
    const SiteMap& names = renamed_[operand];
    const std::string_view whole = text(cell);
    const std::size_t at = whole.starts_with("MPI") ? whole.find(" at ") : std::string_view::npos;
    const std::size_t start = at != std::string_view::npos ? at + 4 : 0;
    const std::string_view site =
        whole.substr(start, start > 0 ? whole.rfind(" #") - start : whole.size());
    if (const auto found = names.find(site); found != names.end())
        cell = start == 0
                   ? found->second
                   : result_.keep(fmt::format("{}{}{}", whole.substr(0, start), found->second,
                                              whole.substr(start + site.size())));
}

Alignment::Side Alignment::side_of(std::size_t operand, const std::string& table,
                                   std::size_t version, bool for_mean_rank) const {
    const Columns& columns = tables_.at(table);
    const Sheet& all = columns.sheet();
    const bool counts = !lists_what_exists(all);
    Side side{operands_[operand].table(table), operands_[operand].ranks_with(table), {}};
    if (counts) {
        side.zeros.resize(all.fields.size());
        for (const std::size_t column : columns.places(version))
            if (all.fields[column].rule == Rule::sum)
                side.zeros[column] = 0.0;
    }
    Sheet changed{.fields = all.fields};
    if (const auto rank = all.find("rank"); rank && for_mean_rank) {
        changed.rows = mean_rank_of(*side.sheet, std::ssize(side.ranks), counts);
        changed.fields[*rank].rule = Rule::max;
        if (counts)
            side.zeros[*rank] = std::int64_t{std::ssize(side.ranks)};
    } else if (columns.is_whole(version) && renamed_[operand].empty()) {
        return side;
    } else {
        changed.rows = side.sheet->rows;
    }
    for (auto& row : changed.rows) {
        columns.widen(version, row);
        for (Value& cell : std::span(row).first(renamed_[operand].empty() ? 0 : row.size()))
            rename(operand, cell);
    }
    combine(changed);
    side.sheet = std::make_shared<Sheet>(std::move(changed));
    return side;
}

void Alignment::visit_lines(const std::string& table, bool for_mean_rank,
                            const Visit& visit) const {
    std::vector<Side> sides(operands_.size());
    for (std::size_t i = 0, version = 0; i < operands_.size(); ++i)
        if (operands_[i].columns(table))
            sides[i] = side_of(i, table, version++, for_mean_rank);
    Sheet columns = tables_.at(table).sheet();
    if (const auto rank = columns.find("rank"); rank && for_mean_rank)
        columns.fields[*rank].rule = Rule::max;
    merge_sides(columns, sides, visit);
}

void Alignment::merge_sides(const Sheet& columns, const std::vector<Side>& sides,
                            const Visit& visit) {
    const KeyOrder before(columns.fields);
    const auto rank = columns.find("rank");
    const bool by_rank = rank && is_key(columns.fields[*rank].rule);
    std::vector<std::span<const Sheet::Row>> left(sides.size());
    for (std::size_t i = 0; i < sides.size(); ++i)
        if (sides[i].sheet)
            left[i] = sides[i].sheet->rows;
    Line line;
    line.columns_ = &columns;
    for (;;) {
        line.latest_ = nullptr;
        for (const auto& rows : left)
            if (!rows.empty() && (line.latest_ == nullptr || !before(*line.latest_, rows.front())))
                line.latest_ = rows.data();
        if (line.latest_ == nullptr)
            return;
        line.rows_.assign(sides.size(), nullptr);
        line.zeros_.assign(sides.size(), nullptr);
        for (std::size_t i = 0; i < sides.size(); ++i)
            if (!left[i].empty() && !before(*line.latest_, left[i].front()))
                line.rows_[i] = std::exchange(left[i], left[i].subspan(1)).data();
            else if (!sides[i].zeros.empty() &&
                     (!by_rank || sides[i].ranks.contains(integer(line.latest()[*rank]))))
                line.zeros_[i] = &sides[i].zeros;
        visit(line);
    }
}

void Alignment::for_each_row(const std::string& table, const Visit& visit) const {
    visit_lines(table, false, visit);
}

void Alignment::add_latest(const std::string& table) const {
    if (tables_.contains(table))
        result_.add_table(tables_.at(table).sheet(), [this](Sheet& sheet) {
            for_each_row(sheet.name,
                         [&](const Line& line) { sheet.rows.push_back(line.latest()); });
        });
}

void Alignment::for_each_figure(const std::string& table, const Visit& visit) const {
    visit_lines(table, true, visit);
}

} // namespace mpitap::store::algebra
