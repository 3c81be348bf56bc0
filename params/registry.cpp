#include "params/registry.hpp"

#include "params/parse.hpp"

#include <algorithm>

namespace mpitap::params {
namespace {

Parameters::Value checked(const Parameter& parameter, const Assignment& assignment,
                          const Registry::Check& check) {
    try {
        if (assignment.sequence && parameter.type != Parameter::Type::list &&
            parameter.type != Parameter::Type::ranks)
            throw Error("a list is not valid: expected " + valid_values(parameter));
        auto value = parse(parameter, assignment.text);
        if (check)
            check(value);
        return value;
    } catch (const Error& error) {
        throw Error(assignment.source + ": " + assignment.name + ": " + error.what());
    }
}

} // namespace

Registry::Registry(std::vector<Assignment> assignments) : assignments_(std::move(assignments)) {}

const Setting& Registry::declare(const std::string& prefix, const Parameter& parameter,
                                 const Check& check) {
    const std::string name = prefix + std::string(parameter.name);
    const Assignment fallback{name, std::string(parameter.default_value), "default"};
    const Assignment* winner = nullptr;
    for (const auto& assignment : assignments_) {
        if (assignment.name != name)
            continue;
        const Value value = checked(parameter, assignment, check);
        if (winner == nullptr)
            winner = &assignment;
        else if (winner->overrides && value != parse(parameter, winner->text))
            warnings_.push_back(assignment.source + ": " + name + " stays " + quote(winner->text) +
                                ", as the site fixes it in " + winner->source);
    }
    if (winner == nullptr)
        winner = &fallback;
    settings_.push_back(
        {name, parameter, checked(parameter, *winner, check), winner->text, winner->source});
    return settings_.back();
}

void Registry::reject_unknown_names(const Words& unopened_prefixes) const {
    Words known;
    for (const auto& setting : settings_)
        known.push_back(setting.name);
    for (const auto& assignment : assignments_) {
        const auto owns = [&](const auto& prefix) { return assignment.name.starts_with(prefix); };
        if (contains(known, assignment.name) || std::ranges::any_of(unopened_prefixes, owns))
            continue;
        throw Error(assignment.source + ": unknown parameter " + quote(assignment.name) +
                    " ('mpitap info --all' lists the valid ones)" +
                    suggestion(assignment.name, known));
    }
}

const Parameters::Value& Registry::value(std::string_view name) const {
    for (const auto& setting : settings_)
        if (setting.name == name)
            return setting.value;
    throw std::logic_error("parameter " + quote(name) + " was never declared");
}

} // namespace mpitap::params
