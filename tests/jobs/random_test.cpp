// Every module's figures, against what a random program knows that it did.
#include "params/words.hpp"
#include "tests/support/seeds.hpp"
#include "tests/support/shell.hpp"

#include <sstream>

namespace mpitap::test {
namespace {

/// By "TABLE COLUMN|KEY...", without zeros.
using Figures = std::map<std::string, long>;

void add(Figures& figures, const std::string& key, long amount) {
    if ((figures[key] += amount) == 0)
        figures.erase(key);
}

void expect_same(const Figures& found, const Figures& truth) {
    Figures surplus = found;
    for (const auto& [key, amount] : truth)
        add(surplus, key, -amount);
    for (const auto& [key, amount] : surplus)
        ADD_FAILURE() << key << " is off by " << amount;
}

struct Checked {
    std::string table;
    params::Words columns, keys;
};

const std::vector<Checked> checked{
    {"timing.calls", {"calls", "bytes_sent", "bytes_received"}, {"rank", "function"}},
    {"queues.depth", {"peak"}, {"rank", "queue"}},
    {"rma.targets", {"calls", "bytes"}, {"rank", "window", "target", "function"}},
    {"rma.epochs", {"epochs", "operations"}, {"rank", "window", "kind"}},
    {"rma.windows", {"bytes"}, {"rank", "window"}},
    {"transport.peers", {"messages", "bytes"}, {"rank", "peer"}},
    {"transport.collectives",
     {"calls", "bytes_sent", "bytes_received"},
     {"rank", "communicator", "function"}},
    {"matching.messages", {"bytes"}, {"sender", "receiver", "tag", "communicator"}},
    {"mpit.variables", {"value"}, {"rank", "name"}},
    {"probes.counters", {"value"}, {"rank", "name"}},
    {"probes.levels", {"value"}, {"rank", "name"}},
    {"probes.regions", {"calls"}, {"rank", "name"}}};

class Random : public Job {
protected:
    void SetUp() override {
        build("random_job.c", "-O0 -I'" + (prefix() / "include").string() + "'");
    }

    void check(int seed, int ranks, int threads) const {
        const std::string job = "./random_job " + std::to_string(seed) + " " +
                                std::to_string(threads) + (on_openmpi() ? " in-turn" : "");
        SCOPED_TRACE(job);
        ok("rm -rf out truth-*; " +
           tapped(job,
                  "-q --mca module all --mca module_eventlog_size 8K --mca module_mpit_variables "
                  "mpitap_transport_messages,mpitap_transport_bytes,mpitap_transport_collectives,"
                  "mpitap_rma_accesses,mpitap_rma_bytes,mpitap_probes_random_counted",
                  ranks));
        Figures truth = told(), found = recorded();
        if (threads > 1) // Their peaks depend on how they interleave.
            std::erase_if(found, [](const auto& one) { return one.first.starts_with("queues"); });
        expect_same(found, truth);
        std::erase_if(truth,
                      [](const auto& one) { return !one.first.starts_with("timing.calls calls"); });
        expect_same(logged_calls(), truth);
        EXPECT_THAT(table("run.notes"), IsEmpty());
    }

private:
    Figures told() const {
        Figures figures;
        std::istringstream lines(ok("cat truth-*").out);
        for (std::string key, amount;
             std::getline(lines, key, '\t') && std::getline(lines, amount);)
            add(figures, key, std::stol(amount));
        return figures;
    }

    Figures recorded() const {
        Figures figures;
        for (const auto& [name, columns, keys] : checked)
            for (const Row& row : table(name))
                for (const std::string& column : columns) {
                    params::Words key{params::join({name, column}, " ")};
                    for (const std::string& part : keys)
                        key.push_back(row.at(part));
                    add(figures, params::join(key, "|"), std::stol(row.at(column)));
                }
        return figures;
    }

    Figures logged_calls() const {
        Figures figures;
        std::istringstream lines(
            ok(R"(mpitap export out | awk '$5 ~ /^MPI_/ { print $2 "|" $5 }')").out);
        for (std::string key; lines >> key;)
            add(figures, "timing.calls calls|" + key, 1);
        return figures;
    }
};

TEST_P(Random, EveryModuleHasTheProgramsOwnTotals) {
    for (const int seed : seeds(1))
        check(seed, 2 + seed % 3, 1);
}

TEST_P(Random, AlsoWithThreads) {
    for (const int seed : seeds(1))
        check(seed, 2, 2 + seed % 2);
}

MPITAP_ON_EACH_MPI(Random);

} // namespace
} // namespace mpitap::test
