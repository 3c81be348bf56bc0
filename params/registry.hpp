// The declared parameters, each with its value and where that came from.
#pragma once

#include "params/sources.hpp"
#include "params/words.hpp"

#include <mpitap/parameter.hpp>

#include <deque>
#include <functional>

namespace mpitap::params {

struct Setting {
    std::string name;
    Parameter declaration;
    Parameters::Value value;
    std::string text;
    std::string source;
};

class Registry final : public Parameters {
public:
    /// Judges a value further than its type does, by throwing Error.
    using Check = std::function<void(const Value&)>;

    /// `assignments` come strongest first.
    explicit Registry(std::vector<Assignment> assignments);

    /// Checks every assignment to the parameter, the outranked too. Throws Error.
    const Setting& declare(const std::string& prefix, const Parameter& parameter,
                           const Check& check = {});

    /// Throws Error for an undeclared name, unless it starts with one of `unopened_prefixes`.
    void reject_unknown_names(const Words& unopened_prefixes) const;

    const Value& value(std::string_view name) const override;
    const std::deque<Setting>& settings() const { return settings_; }

    /// One sentence for each value that the site's override file displaced.
    const Words& warnings() const { return warnings_; }

private:
    std::vector<Assignment> assignments_;
    std::deque<Setting> settings_;
    Words warnings_;
};

/// A component's view: its own parameters, by their short names.
class Scope final : public Parameters {
public:
    Scope(const Parameters& all, std::string prefix) : all_(all), prefix_(std::move(prefix)) {}
    const Value& value(std::string_view name) const override {
        return all_.value(prefix_ + std::string(name));
    }

private:
    const Parameters& all_;
    std::string prefix_;
};

} // namespace mpitap::params
