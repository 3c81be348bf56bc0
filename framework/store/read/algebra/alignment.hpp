// Several runs side by side, row by row.
#pragma once

#include "framework/store/read/algebra/operand.hpp"
#include "framework/store/read/algebra/site_match.hpp"
#include "framework/store/read/columns.hpp"

namespace mpitap::store::algebra {

/// What each operand has for one key of a table.
class Line {
public:
    /// The row of the last operand that has one.
    const Sheet::Row& latest() const { return *latest_; }
    /// The same, with room for the further columns of `sheet`.
    Sheet::Row copy_for(const Sheet& sheet) const;
    Rule rule(std::size_t column) const;
    /// One for each operand: zero where it counted and had nothing, and unknown where it did not
    /// count. Valid until the next call.
    std::span<const Value> samples(std::size_t column) const;

private:
    friend class Alignment;

    const Sheet* columns_ = nullptr;
    const Sheet::Row* latest_ = nullptr;
    std::vector<const Sheet::Row*> rows_;  ///< Null where an operand has none.
    std::vector<const Sheet::Row*> zeros_; ///< What stands in for those; may be null too.
    mutable std::vector<Value> samples_;
};

/// Sites go by the names that they have in the last operand.
class Alignment {
public:
    using Visit = std::function<void(const Line&)>;

    /// `result` keeps new text, and is told of clashes and of the operands' notes.
    Alignment(std::vector<Operand> operands, Tables& result);

    const std::vector<Operand>& operands() const { return operands_; }
    /// Each table that any operand has, without rows.
    const std::map<std::string, Columns>& tables() const { return tables_; }

    /// In the order of the keys.
    void for_each_row(const std::string& table, const Visit& visit) const;
    /// The same for the mean rank of each operand, whose sums are divided by the ranks that they
    /// cover. `rank` is then no key, and holds the number of those ranks.
    void for_each_figure(const std::string& table, const Visit& visit) const;

    /// Gives the result a table whose rows are those of the last operand that has them.
    void add_latest(const std::string& table) const;

    /// What `site` was called in an operand; empty if that had none.
    std::string_view former_name(std::size_t operand, std::string_view site) const;

private:
    struct Side {
        std::shared_ptr<const Sheet> sheet; ///< Combined. Null if the operand has no such table.
        std::set<std::int64_t> ranks;
        Sheet::Row zeros;
    };

    void name_sites(std::size_t operand, SiteMap& builds);
    Side side_of(std::size_t operand, const std::string& table, std::size_t version,
                 bool for_mean_rank) const;
    void visit_lines(const std::string& table, bool for_mean_rank, const Visit& visit) const;
    void rename(std::size_t operand, Value& cell) const;
    static void merge_sides(const Sheet& columns, const std::vector<Side>& sides,
                            const Visit& visit);

    std::vector<Operand> operands_;
    Tables& result_;
    std::map<std::string, Columns> tables_;
    std::vector<SiteMap> renamed_, former_;
};

} // namespace mpitap::store::algebra
