// The laws of mean, difference and grouping, on seeded random runs.
#include "framework/store/read/algebra/difference.hpp"
#include "framework/store/read/algebra/mean.hpp"
#include "framework/store/read/algebra/saved.hpp"
#include "framework/store/read/combine.hpp"
#include "tests/support/shell.hpp"

#include <random>

namespace mpitap::test {
namespace {

using namespace store::algebra;
using Type = Field::Type;

constexpr std::array<std::string_view, 3> rules{"sum", "min", "max"};

/// Sites keep their order and their functions from build to build, but not their lines.
class RandomRun final : public store::Tables {
public:
    RandomRun(std::mt19937& random, std::int64_t ranks, bool with_sources = true) {
        Sheet sites{"run.sites", "", {{"site"}}};
        for (const char* name : {"caller", "file", "source", "build"})
            sites.fields.push_back({name, Type::text, Rule::max});
        sites.fields.push_back({"line", Type::integer, Rule::max});
        const Value build = keep(std::to_string(random()));
        for (std::int64_t site = 0, line = 0; site < 6; ++site) {
            line += 1 + static_cast<std::int64_t>(random() % 3);
            sites.rows.push_back({keep("a.c:" + std::to_string(line)), keep("main"), keep("/a.c"),
                                  with_sources ? keep("call" + std::to_string(site)) : Value(),
                                  build, line});
        }
        const Field rank{"rank", Type::integer};
        Sheet members{"run.ranks", "", {rank, {"seconds", Type::real, Rule::sum, "seconds"}}};
        for (const char* name : {"host", "state", "program", "mpi", "job_size"})
            members.fields.push_back({name, Type::text, Rule::max});
        Sheet counts{"test.counts",
                     "",
                     {rank,
                      {"site"},
                      {"number", Type::integer},
                      {"total", Type::integer, Rule::sum},
                      {"least", Type::real, Rule::min},
                      {"most", Type::integer, Rule::max}}};
        Sheet variables{"test.variables",
                        "",
                        {rank,
                         {"name", Type::text, Rule::meaning},
                         {"rule", Type::text, Rule::meaning},
                         {"value", Type::real, Rule::of_row}}};
        const auto any = [&] { return static_cast<std::int64_t>(1 + random() % 1000); };
        for (std::int64_t own = 0; own < ranks; ++own) {
            members.rows.push_back(
                {own, double(any()), keep("\xff\n"), keep("finished"), {}, {}, {}});
            for (std::int64_t site = 0; site < 6; ++site)
                if (random() % 4 != 0)
                    counts.rows.push_back(
                        {own, sites.rows[site][0], site, any(), double(any()) / 7, any()});
            for (const std::string_view rule : rules)
                variables.rows.push_back({own, keep("v"), rule, double(any())});
        }
        for (const Sheet& sheet : {sites, members, counts, variables})
            add_table(sheet);
    }

    Origin origin() const override { return Origin::job; }
};

/// A column of a table by its keys, with sites by their `number`. Zeros are left out.
using Column = std::map<std::string, double>;

Column column_of(const Sheet& sheet, std::string_view name) {
    Column column;
    for (const auto& row : sheet.rows) {
        std::string key;
        for (std::size_t i = 0; i < row.size(); ++i)
            if (is_key(sheet.fields[i].rule) && sheet.fields[i].name != "site")
                key += std::string(text(row[i])) + std::to_string(integer(row[i])) + " ";
        if (std::abs(number(row[sheet.at(name)])) > 1e-9) {
            EXPECT_TRUE(column.emplace(key, number(row[sheet.at(name)])).second) << key;
        }
    }
    return column;
}

Column of(const Operand& run, std::string_view name) {
    return column_of(*run.run->table(name == "value" ? "test.variables" : "test.counts"), name);
}

/// Whether the columns, each times its factor, add up to nothing.
void expect_zero(const std::vector<std::pair<double, Column>>& terms) {
    Column total;
    for (const auto& [factor, column] : terms)
        for (const auto& [key, value] : column)
            total[key] += factor * value;
    for (const auto& [key, value] : total)
        EXPECT_NEAR(value, 0, 1e-6) << key;
}

Operand mean(const std::vector<Operand>& runs) {
    std::vector<Operand> operands;
    for (const Operand& run : runs)
        for (const Operand& operand : operands_of(run))
            operands.push_back(operand);
    return {"mean", std::make_shared<MeanRun>(operands)};
}

Operand diff(const Operand& before, const Operand& after) {
    return {"diff", std::make_shared<DifferenceRun>(before, after)};
}

class Algebra : public Shell, public testing::WithParamInterface<int> {
protected:
    Operand any(std::int64_t ranks = 3) {
        return {"run", std::make_shared<RandomRun>(random, ranks, GetParam() % 2 == 0)};
    }

    Operand saved(const Operand& result) {
        const store::Directory place(directory / std::to_string(random()));
        save(result, place);
        return {"saved", open_saved(place)};
    }

    static void expect_same(const Operand& left, const Operand& right,
                            std::initializer_list<const char*> columns = {"total", "least", "most",
                                                                          "value"}) {
        for (const char* column : columns) {
            ASSERT_THAT(of(left, column), Not(IsEmpty()));
            expect_zero({{1, of(left, column)}, {-1, of(right, column)}});
        }
    }

    std::mt19937 random{static_cast<unsigned>(GetParam())};
    const Operand a = any(), b = any(), c = any(), d = any();
};

TEST_P(Algebra, MeanIsIdempotentCommutativeAndAssociative) {
    expect_same(mean({a}), a);
    expect_same(mean({a, a, a}), a);
    EXPECT_THAT(of(mean({a, a, a}), "total_spread"), IsEmpty());
    expect_same(mean({a, b, c}), mean({c, a, b}));
    const Operand nested = mean({saved(mean({a, b})), c});
    expect_same(nested, mean({a, b, c}), {"total", "least", "most", "value", "total_spread"});
    EXPECT_EQ(text(nested.run->records("run.ranks").at(0)["host"]), "\xff\n");
}

TEST_P(Algebra, MeanFollowsEachColumnsRule) {
    const Operand both = mean({a, b});
    expect_zero({{2, of(both, "total")}, {-1, of(a, "total")}, {-1, of(b, "total")}});
    Column first = of(a, "total"), second = of(b, "total");
    for (const auto& [key, spread] : of(both, "total_spread"))
        EXPECT_NEAR(spread, std::abs(first[key] - second[key]) / std::sqrt(2), 1e-6);
    first = of(a, "value"), second = of(b, "value");
    for (const auto& [key, value] : of(both, "value"))
        EXPECT_EQ(value, key.contains("sum")   ? (first[key] + second[key]) / 2
                         : key.contains("min") ? std::min(first[key], second[key])
                                               : std::max(first[key], second[key]));
}

TEST_P(Algebra, DifferencesCancelReverseAndChain) {
    for (const char* column : {"total", "least", "most", "value"}) {
        EXPECT_THAT(of(diff(a, a), column), IsEmpty());
        expect_zero({{1, of(diff(a, b), column)}, {1, of(diff(b, a), column)}});
    }
    for (const char* column : {"total", "value"}) {
        expect_zero({{1, of(diff(a, b), column)}, {1, of(a, column)}, {-1, of(b, column)}});
        expect_zero({{1, of(diff(a, b), column)},
                     {1, of(diff(b, c), column)},
                     {-1, of(diff(a, c), column)}});
    }
    expect_same(saved(diff(a, b)), diff(a, b));
    expect_same(diff(mean({a, b}), mean({c, d})), mean({saved(diff(a, c)), diff(b, d)}), {"total"});
    expect_same(diff(diff(a, b), diff(a, c)), diff(b, c), {"total"});
}

TEST_P(Algebra, ChangesAreTheGroupedDifferenceForTheMeanRank) {
    const Operand wide = any(5), change = diff(a, wide);
    const auto totals = [](const Operand& run) {
        return column_of(store::group(*run.run->table("test.counts"), {"number"}), "total");
    };
    Column changes;
    for (const Record& figure : change.run->records("diff.changes"))
        if (text(figure["column"]) == "total") {
            changes[text(figure["key"]).back() + std::string(" ")] = number(figure["change"]);
            EXPECT_EQ(integer(figure["ranks_before"]) * 10 + integer(figure["ranks_after"]), 35);
        }
    expect_zero({{1, changes}, {1.0 / 3, totals(a)}, {-1.0 / 5, totals(wide)}});
}

TEST_P(Algebra, AbsentIsNotZero) {
    const Operand wide = any(5), both = mean({a, wide}), change = diff(a, wide);
    for (const Record& row : both.run->records("test.counts"))
        EXPECT_EQ(integer(row["runs"]), row.rank() < 3 ? 2 : 1);
    for (const Record& row : change.run->records("test.counts"))
        EXPECT_EQ(known(row["total"]), row.rank() < 3);
    const Column own = of(wide, "total");
    for (const auto& [key, total] : of(both, "total"))
        EXPECT_TRUE(key < "3" || total == own.at(key));
}

TEST_P(Algebra, GroupingKeepsMeaningsApartAndCountsRanks) {
    Sheet variables = *a.run->table("test.variables");
    std::ranges::shuffle(variables.rows, random);
    const Sheet totals = store::group(variables, {});
    ASSERT_EQ(totals.rows.size(), rules.size());
    for (const auto& row : totals.rows) {
        std::multiset<double> values;
        for (const auto& each : variables.rows)
            if (each[2] == row[1])
                values.insert(number(each[3]));
        EXPECT_EQ(number(row[2]), text(row[1]) == "sum"
                                      ? std::accumulate(values.begin(), values.end(), 0.0)
                                  : text(row[1]) == "min" ? *values.begin()
                                                          : *values.rbegin());
        EXPECT_EQ(integer(row[totals.at("ranks")]), 3);
    }
}

INSTANTIATE_TEST_SUITE_P(, Algebra, testing::Range(0, 12));

} // namespace
} // namespace mpitap::test
