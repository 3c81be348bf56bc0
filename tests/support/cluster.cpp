#include "tests/support/cluster.hpp"

#include <cstdio>
#include <unistd.h>

namespace mpitap::test {
namespace {

/// Lives until its input is closed, which happens however the tests end.
class Cluster {
public:
    Cluster() : top_(fs::temp_directory_path() / ("mpitap-cluster-" + std::to_string(getpid()))) {
        const std::string line = "top='" + top_.string() + R"('
trap : HUP INT TERM; mkdir "$top"
PATH=$TEST_PREFIX/bin:$PATH "$TEST_SOURCE/contrib/cluster/make-believe" "$top" \
    sh -c 'touch "$0/ready"; cat' "$top" >"$top/log" 2>&1
touch "$top/over"; cat; rm -rf "$top")";
        input_ = popen(line.c_str(), "we");
        while (input_ != nullptr && !fs::exists(top_ / "ready") && !fs::exists(top_ / "over"))
            usleep(20'000);
    }
    Cluster(const Cluster&) = delete;
    Cluster& operator=(const Cluster&) = delete;
    ~Cluster() {
        if (input_ != nullptr)
            pclose(input_);
    }

    const fs::path& top() const {
        if (!fs::exists(top_ / "ready"))
            throw std::runtime_error("the cluster did not start: " + read(top_ / "log"));
        return top_;
    }

private:
    fs::path top_;
    FILE* input_;
};

std::string ranks_on(const std::string& hosts) {
    return " -n " + std::to_string(occurrences(hosts, ",") + 1) + " ";
}

} // namespace

Outcome ClusterJob::run_inside(const std::string& command) const {
    static const Cluster cluster;
    write(".inside", command + "\n");
    return run("LOCAL='" + (cluster.top() / "scratch" / directory.filename()).string() + "' '" +
               (cluster.top() / "enter").string() + "' bash .inside");
}

Outcome ClusterJob::ok_inside(const std::string& command) const {
    Outcome outcome = run_inside("set -e; " + command);
    EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.out << outcome.err;
    return outcome;
}

std::string ClusterJob::mpiexec_on(const std::string& hosts) const {
    // Each host would bind its rank to the same core of the one machine.
    return "mpiexec." + GetParam() + " -bind-to none -host " + hosts + ranks_on(hosts);
}

std::string ClusterJob::srun_on(const std::string& hosts) const {
    return std::string("srun --mpi=") + (on_openmpi() ? "pmix" : "pmi2") + " -w " + hosts +
           ranks_on(hosts);
}

} // namespace mpitap::test
