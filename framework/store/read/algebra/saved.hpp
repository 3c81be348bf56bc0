// A mean or a difference as a run directory: `owner` names which, and a digest of `tables.cbor`.
#pragma once

#include "framework/store/directory.hpp"
#include "framework/store/read/algebra/operand.hpp"

namespace mpitap::store::algebra {

/// Of a mean, saves the tables of its operands. Throws std::exception, naming the file.
void save(const Operand& result, const Directory& directory);

/// Null if the directory is a job's. Throws std::exception, naming the file.
std::shared_ptr<Tables> open_saved(const Directory& directory);

} // namespace mpitap::store::algebra
