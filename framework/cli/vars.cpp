// mpitap vars
#include "framework/cli/command.hpp"

namespace mpitap::cli {

int vars(const VarsOptions& /*options*/) {
    throw std::runtime_error("this build has no 'vars' yet");
}

} // namespace mpitap::cli
