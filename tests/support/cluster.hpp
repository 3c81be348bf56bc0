// Jobs on the three hosts and the Slurm of contrib/cluster/make-believe, which all such tests
// share.
#pragma once

#include "tests/support/shell.hpp"

namespace mpitap::test {

class ClusterJob : public Job {
protected:
    /// As `run`, but on node1, where mpiexec and srun reach the others. `$LOCAL` is a directory of
    /// this test's that is on another disk on each host.
    Outcome run_inside(const std::string& command) const;
    /// Fails the test unless every command succeeds.
    Outcome ok_inside(const std::string& command) const;
    /// The launcher and its options for one rank on each of `hosts`, such as "node2,node3".
    std::string mpiexec_on(const std::string& hosts) const;
    std::string srun_on(const std::string& hosts) const;
};

} // namespace mpitap::test
