// mpitap gather
#include "framework/cli/command.hpp"

namespace mpitap::cli {

int gather(const GatherOptions& /*options*/) {
    throw std::runtime_error("this build has no 'gather' yet");
}

} // namespace mpitap::cli
