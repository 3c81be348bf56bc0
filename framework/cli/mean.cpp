// mpitap mean
#include "framework/store/read/algebra/mean.hpp"

#include "framework/cli/command.hpp"
#include "framework/cli/reader.hpp"
#include "framework/store/read/algebra/saved.hpp"

#include <iostream>

namespace mpitap::cli {

namespace algebra = store::algebra;

int mean(const MeanOptions& options) {
    auto configuration = options.settings.configure_reading();
    const auto format = selected_format(configuration);
    const store::Directory directory(options.output);
    directory.require_vacant();
    std::vector<algebra::Operand> operands;
    for (const std::string& run : options.runs)
        for (auto& operand : algebra::operands_of(read_operand(configuration, run)))
            operands.push_back(std::move(operand));

    const auto result = std::make_shared<algebra::MeanRun>(std::move(operands));
    algebra::save({options.output, result}, directory);
    if (Reader reader(configuration, options.output, result); !options.quiet)
        format->write_report(std::cout, *result, reader.summary());
    return 0;
}

} // namespace mpitap::cli
