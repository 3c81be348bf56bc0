// What a framework's own parameter means: `a,b`, `^a,b`, `all` or `none`.
#pragma once

#include "framework/mca/frameworks.hpp"
#include "params/words.hpp"

namespace mpitap::mca {

/// What the framework's selector takes besides the names of components.
params::Words keywords(const Framework& framework);

/// The names among `installed` that `request` asks for. Throws params::Error.
params::Words requested(const Framework& framework, const params::Words& request,
                        const params::Words& installed);

} // namespace mpitap::mca
