#include "framework/store/files.hpp"
#include "framework/store/read/stored_run.hpp"
#include "framework/store/writer.hpp"
#include "tests/support/shell.hpp"

#include <random>
#include <sys/resource.h>
#include <sys/wait.h>

namespace mpitap::test {
namespace {

struct Sample {
    Text name{};
    std::int64_t total = 0, least = unknown, most = unknown;
    SizeHistogram sizes{};
};
constexpr std::array columns{
    MPITAP_COLUMN(Sample, name, key, "", ""), MPITAP_COLUMN(Sample, total, sum, "", ""),
    MPITAP_COLUMN(Sample, least, min, "", ""), MPITAP_COLUMN(Sample, most, max, "", ""),
    MPITAP_COLUMN(Sample, sizes, sum, "bytes", "")};
constexpr Table samples{.name = "test.samples", .columns = columns};

class Store : public Shell {
protected:
    void SetUp() override {
        ASSERT_TRUE(run_directory.claim_for_launch("launch"));
        writer.header().latest[0] = {1000, 1000, 1000};
        store::create_new(run_directory.rank_file(0), "");
    }

    Sample& add(const std::string& name, std::int64_t value) {
        Sample sample{writer.text(name), value, value, value};
        sample.sizes.add(value);
        return *static_cast<Sample*>(writer.append_row(samples, &sample, sizeof sample).payload);
    }

    store::Directory run_directory{directory / "run"};
    std::vector<std::string> losses;
    store::Writer writer{1 << 30, [this](const std::string& cause) { losses.push_back(cause); }};
};

TEST_F(Store, RowsCombineByTheirRulesWheneverTheyWereAdded) {
    std::mt19937 random(3);
    std::map<std::string, std::vector<std::int64_t>> values;
    for (int i = 0; i < 3000; ++i) {
        if (i == 200)
            writer.attach(run_directory.rank_file(0));
        const std::string name = std::to_string(random() % 40);
        add(name, values[name].emplace_back(random() >> random() % 32));
    }
    store::StoredRun stored(run_directory);
    const Sheet& sheet = *stored.table("test.samples");
    ASSERT_EQ(sheet.rows.size(), values.size());
    for (const auto& row : sheet.rows) {
        const auto& all = values.at(std::string(text(row[1])));
        EXPECT_EQ(integer(row[2]), std::accumulate(all.begin(), all.end(), std::int64_t{0}));
        EXPECT_EQ(integer(row[3]), *std::ranges::min_element(all));
        EXPECT_EQ(integer(row[4]), *std::ranges::max_element(all));
    }
    std::int64_t counted = 0;
    for (const auto& row : stored.table("test.sizes")->rows) {
        const auto& all = values.at(std::string(text(row[1])));
        EXPECT_EQ(integer(row[4]), std::ranges::count_if(all, [&](std::int64_t value) {
                      return value >= integer(row[2]) && value < integer(row[3], INT64_MAX);
                  }));
        counted += integer(row[4]);
    }
    EXPECT_EQ(counted, 3000);
}

TEST_F(Store, RowKeepsItsAddressInTheFileButAForkedChildCannotWriteIt) {
    Sample& sample = add("a", 1);
    writer.attach(run_directory.rank_file(0));
    sample.total = 5;
    if (fork() == 0) {
        writer.detach_after_fork();
        sample.total += 100;
        _exit(sample.total == 105 ? 0 : 1);
    }
    int status = -1;
    wait(&status);
    EXPECT_EQ(status, 0);
    EXPECT_EQ(integer(store::StoredRun(run_directory).table("test.samples")->rows.at(0)[2]), 5);
}

TEST_F(Store, FileSizeLimitRaisesNoSignalAndEarlierRowsGoOnCounting) {
    writer.attach(run_directory.rank_file(0));
    Sample& first = add("first", 1);
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit small{40'000, before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
    for (int i = 0; i < 1000; ++i)
        ++add("later", 1).total;
    setrlimit(RLIMIT_FSIZE, &before);
    first.total = 9;

    EXPECT_THAT(losses, ElementsAre(HasSubstr("File too large")));
    store::StoredRun stored(run_directory);
    EXPECT_THAT(stored.notes(), ElementsAre(HasSubstr("incomplete")));
    EXPECT_EQ(integer(stored.table("test.samples")->rows.at(0)[2]), 9);
}

TEST_F(Store, ManyRanksReadAlikeWholeOrInPartsAndACutOneIsNoted) {
    constexpr std::int32_t ranks = 1100, idle_from = 1024;
    const auto save = [&](std::int32_t rank) {
        writer.header().rank = rank;
        writer.header().phase = rank % 2 == 0 ? store::Phase::finished : store::Phase::running;
        write("run/rank-" + std::to_string(rank) + ".tap", writer.snapshot());
    };
    for (std::int32_t rank = idle_from; rank < ranks; ++rank)
        save(rank);
    Sample& sample = add("a", 3);
    for (std::int32_t rank = 0; rank < idle_from; ++rank) {
        sample.total = rank;
        save(rank);
    }
    std::filesystem::resize_file(run_directory.rank_file(0), writer.snapshot().size() - 1);

    store::StoredRun stored(run_directory);
    EXPECT_THAT(stored.notes(), ElementsAre(HasSubstr("rank-0.tap was read only in part")));
    for (const Record& row : stored.records("test.samples"))
        EXPECT_EQ(integer(row["total"]), row.rank());
    std::vector<Sheet::Row> rows;
    std::vector<std::pair<bool, bool>> parts;
    stored.read_in_parts("test.sizes", [&](const Sheet& sheet, Part part) {
        rows.append_range(sheet.rows);
        parts.emplace_back(part.first, part.last);
    });
    EXPECT_THAT(parts, ElementsAre(std::pair(true, false), std::pair(false, true)));
    EXPECT_EQ(rows.size(), idle_from - 1);
    EXPECT_TRUE(rows == stored.table("test.sizes")->rows);
}

TEST_F(Store, AnyDamageLeavesRowsWellFormedAndACutIsNoted) {
    for (int i = 0; i < 8; ++i)
        add(std::to_string(i), i);
    const std::string whole = writer.snapshot();
    std::mt19937 random(4);
    for (int i = 0; i < 1500; ++i) {
        std::string damaged = whole;
        const bool cut = i % 5 == 0;
        if (cut)
            damaged.resize(random() % whole.size());
        else
            for (int flips = 0; flips < 6; ++flips)
                damaged[random() % (i % 2 == 0 ? 600 : whole.size())] = static_cast<char>(random());
        // A huge world size is slow to check and tells nothing more.
        if (!cut)
            damaged.replace(offsetof(store::Header, size), 4, 4, '\0');
        write("run/rank-0.tap", damaged);
        store::StoredRun stored(run_directory);
        EXPECT_TRUE(!cut || !stored.notes().empty());
        for (const auto& name : stored.table_names())
            for (const auto& row : stored.table(name)->rows)
                ASSERT_EQ(row.size(), stored.table(name)->fields.size());
    }
}

} // namespace
} // namespace mpitap::test
