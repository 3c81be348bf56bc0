#include "recorded.hpp"

#include <cmath>

namespace mpitap::mpit {
namespace {

/// Of a longer array, such as one by peer, an element gets its row once it is not zero.
constexpr std::size_t longest_whole_array = 16;

RowRule rule_of(VariableClass variable_class) {
    return accumulates(variable_class)                     ? RowRule::sum
           : variable_class == VariableClass::lowwatermark ? RowRule::min
                                                           : RowRule::max;
}

void see(Figure& row, double now, double before) {
    using enum VariableClass;
    if (row.rule == RowRule::sum)
        now = row.value = (std::isnan(row.value) ? 0 : row.value) + (now - before);
    else if (row.variable_class == state || row.variable_class == generic)
        row.value = now;
    else
        row.value =
            row.rule == RowRule::min ? std::fmin(row.value, now) : std::fmax(row.value, now);
    row.latest = now;
}

} // namespace

Recorded::Recorded(Host& host, PerformanceVariable about, Offered& entry)
    : host_(host), about_(std::move(about)), entry_(entry), curve_name_("mpit." + about_.name),
      curve_column_{"value", about_.type == VariableType::real ? Cell::real : Cell::int64,
                    Rule::max, about_.unit, "Over all objects and elements"},
      curve_table_{curve_name_, about_.description, {&curve_column_, 1}},
      curve_(host, curve_table_, NoteShape::level) {}

void Recorded::attach(const Communicator* object, std::unique_ptr<Gauge> gauge) {
    if (gauge != nullptr)
        bound_.insert_or_assign(
            object, Bound{std::move(gauge), object != nullptr ? object->label : Label{}});
}

void Recorded::detach(const Communicator* object, bool counted) {
    if (auto node = bound_.extract(object))
        sample(node.mapped(), host_.now(), counted);
}

void Recorded::sample(std::int64_t at, bool counted) {
    // One that is bound to no object may be readable again later.
    for (auto each = bound_.begin(); each != bound_.end();)
        each = sample(each->second, at, counted) || each->first == nullptr ? std::next(each)
                                                                           : bound_.erase(each);
    if (counted && entry_.recorded)
        draw_curve();
}

bool Recorded::sample(Bound& bound, std::int64_t at, bool counted) {
    if (!bound.gauge->read(values_))
        return false;
    const std::size_t count = values_.size();
    bound.seen.resize(count);
    bound.rows.resize(count);
    for (std::size_t i = 0; i < count && counted; ++i) {
        Figure*& row = bound.rows[i];
        if (row == nullptr && i > 0 && count > longest_whole_array && values_[i] == 0)
            continue;
        if (row == nullptr)
            row = &row_for(bound.label, count > 1 ? static_cast<std::int32_t>(i) : unknown32);
        // A counter of 32 bits wraps.
        if (about_.type == VariableType::uint32 && values_[i] < bound.seen[i])
            bound.seen[i] -= 0x1p32;
        see(*row, values_[i], bound.seen[i]);
        row->sampled_at.ticks = at;
        accumulated_ += values_[i] - bound.seen[i];
    }
    bound.seen = values_;
    return true;
}

Figure& Recorded::row_for(Label label, std::int32_t element) {
    Figure*& row = rows_[{label, element}];
    if (row == nullptr)
        row = &host_.add_row(variables_table, Figure{entry_.name, host_.text(about_.unit), label,
                                                     element, about_.variable_class, about_.type,
                                                     rule_of(about_.variable_class)});
    entry_.recorded = true;
    return *row;
}

void Recorded::draw_curve() {
    using enum VariableClass;
    const VariableClass kind = about_.variable_class;
    const bool amounts = kind == level || kind == size;
    double whole = accumulates(kind) ? accumulated_ : amounts ? 0 : not_read;
    if (!accumulates(kind))
        for (const auto& [object, bound] : bound_)
            for (const double value : bound.seen)
                whole = amounts                ? whole + value
                        : kind == lowwatermark ? std::fmin(whole, value)
                                               : std::fmax(whole, value);
    if (std::isnan(whole) || std::exchange(drawn_, whole) == whole)
        return;
    if (curve_column_.cell == Cell::real)
        curve_.add(whole);
    else
        curve_.add(static_cast<std::int64_t>(std::min(whole, 0x1p62)));
}

} // namespace mpitap::mpit
