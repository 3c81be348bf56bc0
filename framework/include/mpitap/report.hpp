/// @file
/// Reading a run: its tables, and the `analysis` and `format` frameworks.
#pragma once

#include <mpitap/component.hpp>

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <optional>
#include <stdexcept>

namespace mpitap {

namespace trace {
class Trace;
struct Selection;
} // namespace trace

/// The first alternative is "unknown". Text is owned by the Run.
using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string_view>;

/// False for "unknown".
inline bool known(const Value& value) {
    return value.index() != 0;
}

/// Zero if the value is unknown or not a number.
inline double number(const Value& value) {
    if (const auto* whole = std::get_if<std::int64_t>(&value))
        return static_cast<double>(*whole);
    const auto* real = std::get_if<double>(&value);
    return real != nullptr ? *real : 0;
}

/// `otherwise` if the value is unknown or not an integer.
inline std::int64_t integer(const Value& value, std::int64_t otherwise = 0) {
    const auto* whole = std::get_if<std::int64_t>(&value);
    return whole != nullptr ? *whole : otherwise;
}

/// Empty if the value is unknown or not text.
inline std::string_view text(const Value& value) {
    const auto* view = std::get_if<std::string_view>(&value);
    return view != nullptr ? *view : std::string_view{};
}

/// A column of a Sheet.
struct Field {
    /// Which alternative of Value its known cells hold.
    enum class Type { boolean, integer, real, text };

    std::string name{};
    Type type = Type::text;
    Rule rule = Rule::key;
    std::string unit{}; ///< `seconds`, `bytes` and `percent` are scaled for people.
    std::string help{};
};

/// A table as read: plain numbers and text.
struct Sheet {
    using Row = std::vector<Value>;

    std::string name{};
    std::string help{};
    std::vector<Field> fields{};
    std::vector<Row> rows{};
    /// If set, is shown the rows that add() has gathered now and then, and they are dropped.
    std::function<void(const Sheet&)> spill{};

    /// For a table that may be longer than memory.
    void add(Row row) {
        constexpr std::size_t rows_in_part = 4096;
        if (spill && rows.size() == rows_in_part) {
            spill(*this);
            rows.clear();
        }
        rows.push_back(std::move(row));
    }

    /// The index of a column, if there is one of that name.
    std::optional<std::size_t> find(std::string_view field) const {
        for (std::size_t i = 0; i < fields.size(); ++i)
            if (fields[i].name == field)
                return i;
        return std::nullopt;
    }

    /// The same, but throws std::runtime_error if there is none.
    std::size_t at(std::string_view field) const {
        if (const auto index = find(field))
            return *index;
        throw std::runtime_error("table " + name + " has no column " + std::string(field));
    }
};

/// One row, by its columns' names. Simpler than indices, and slower.
class Record {
public:
    /// Both must outlive it.
    Record(const Sheet& sheet, const Sheet::Row& row) : sheet_(&sheet), row_(&row) {}

    /// Throws std::runtime_error if there is no such column.
    const Value& operator[](std::string_view field) const { return (*row_)[sheet_->at(field)]; }
    /// The `rank` column.
    std::int64_t rank() const { return integer((*this)["rank"]); }

private:
    const Sheet* sheet_;
    const Sheet::Row* row_;
};

/// Which of a table's rows a Sheet holds.
struct Part {
    bool first = true;
    bool last = true;
};

/// A run that is being read. What it gives lives as long as it does.
class Run {
public:
    /// A mean has a job's tables, with real numbers for counts and no event log. A difference has
    /// them too, but its figures may be negative.
    enum class Origin : std::uint8_t { job, mean, difference };

    virtual ~Run() = default;

    /// What made it.
    virtual Origin origin() const = 0;

    /// A report's filters narrow the run that Analysis::summarize() is shown. This has all its
    /// rows, for totals and for what must be reasoned from every rank.
    virtual Run& whole() { return *this; }

    /// Those that were recorded, and those that analyses derive.
    virtual std::vector<std::string> table_names() = 0;

    /// Null if the run has no such table.
    virtual const Sheet* table(std::string_view name) = 0;

    /// Shows `visit` the table whole or, if it is long, in parts. False if there is no such table.
    virtual bool read_in_parts(std::string_view name,
                               const std::function<void(const Sheet&, Part)>& visit) = 0;

    /// Null if the run has no event log.
    virtual trace::Trace* trace() = 0;

    /// None if the run has no such table.
    std::vector<Record> records(std::string_view name) {
        std::vector<Record> all;
        if (const Sheet* sheet = table(name))
            for (const auto& row : sheet->rows)
                all.emplace_back(*sheet, row);
        return all;
    }

    /// `sheet` with only `keys` and its Rule::meaning columns for keys, and its figures combined by
    /// their rules. If that drops `rank`, a last column `ranks` says how many each row covers.
    virtual Sheet group(const Sheet& sheet, const std::vector<std::string>& keys) = 0;

    /// A copy of `text` that lives as long as the run, for use in a Value.
    virtual std::string_view keep(std::string_view text) = 0;
};

/// Part of a report: sentences, then a small table if it has fields.
struct Section {
    std::string title{};
    std::vector<std::string> sentences{};
    Sheet sheet{};
};

/// Works out tables and sentences from a run, when that is read.
class Analysis : public Component {
public:
    /// A mean already holds the tables that the analysis made of each job, so it is only asked to
    /// summarize those.
    virtual bool reads(Run::Origin origin) const { return origin == Run::Origin::job; }

    /// If not, the run has none of its tables or sections.
    virtual bool applies_to(Run& /*run*/) { return true; }

    /// Fills in the rows of one of the tables in the descriptor. `rank` is a column like any other.
    virtual void derive(Run& /*run*/, Sheet& /*sheet*/) {}

    /// Shown each table as it is first read, to fill in cells that no one rank could know.
    virtual void amend(Run& /*run*/, Sheet& /*sheet*/) {}

    /// Its part of the default report. Analyses appear by priority, and equal titles are merged.
    virtual std::vector<Section> summarize(Run& run) = 0;
};

/// Where the user wants a trace. A format asks for one of these, once.
class Destination {
public:
    virtual ~Destination() = default;

    /// For text.
    virtual std::ostream& stream() = 0;
    /// For bytes that must not reach a terminal.
    virtual std::ostream& binary_stream() = 0;
    /// Exists, and is empty.
    virtual std::filesystem::path directory() = 0;
};

/// What a format cannot write, it refuses as bad usage.
class Format : public Component {
public:
    /// One table. A long one comes in several calls, as the Part says.
    virtual void write_table(std::ostream& /*out*/, const Sheet& /*sheet*/, Part /*part*/) {
        refuse("export");
    }
    /// The analyses' sections, and whatever else of the run the format shows.
    virtual void write_report(std::ostream& /*out*/, Run& /*run*/,
                              const std::vector<Section>& /*report*/) {
        refuse("export");
    }
    /// For a run that has a trace.
    virtual void write_trace(Destination& /*destination*/, Run& /*run*/,
                             const trace::Selection& /*selection*/) {
        refuse("report");
    }

private:
    static void refuse(const std::string& command) {
        throw std::invalid_argument("this format is only for 'mpitap " + command + "'");
    }
};

} // namespace mpitap
