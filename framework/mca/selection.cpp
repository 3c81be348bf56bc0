#include "framework/mca/selection.hpp"

#include "params/parse.hpp"

namespace mpitap::mca {
namespace {

using params::contains;
using params::Error;
using params::Words;
using Selects = Framework::Selects;

Words default_set(const Framework& framework, const Words& installed) {
    const Words names = params::split(framework.selector.default_value);
    if (contains(names, "all"))
        return installed;
    Words present;
    for (const auto& name : names)
        if (contains(installed, name))
            present.push_back(name);
    return present;
}

} // namespace

Words keywords(const Framework& framework) {
    switch (framework.selects) {
    case Selects::many:
        return {"all", "none"};
    case Selects::one_by_priority:
        return {"all"};
    case Selects::one_by_name:
        break;
    }
    return {};
}

Words requested(const Framework& framework, const Words& request, const Words& installed) {
    const std::string list = params::lower(params::join(request, ","));
    const bool excluding = list.starts_with('^') && framework.selects != Selects::one_by_name;
    const Words names = params::split(list.substr(excluding ? 1 : 0), ", ");

    Words valid = installed;
    if (!excluding)
        for (const auto& keyword : keywords(framework))
            valid.push_back(keyword);
    const std::string expected = "(valid: " + params::join(valid) + ")";

    if (names.empty())
        throw Error("names no component " + expected);
    if (framework.selects == Selects::one_by_name && names.size() > 1)
        throw Error("takes one name " + expected);
    for (const auto& name : names) {
        if (name.starts_with('^') && framework.selects != Selects::one_by_name)
            throw Error("'^' goes once, before the whole list, as in ^a,b");
        if (!contains(valid, name))
            throw Error("unknown component " + params::quote(name) + " " + expected +
                        params::suggestion(name, valid));
    }
    if (contains(names, "none")) {
        if (names.size() > 1)
            throw Error("'none' cannot be combined with other names");
        return {};
    }
    if (!excluding)
        return contains(names, "all") ? installed : names;
    Words remaining = default_set(framework, installed);
    std::erase_if(remaining, [&](const auto& name) { return contains(names, name); });
    return remaining;
}

} // namespace mpitap::mca
