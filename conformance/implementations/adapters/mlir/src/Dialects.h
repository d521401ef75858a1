// The test dialects `hi`, `mid` and `lo`, and the ids of ops.
#pragma once

#include "Ops.h"

namespace adapter {

void loadDialects(MLIRContext &context);

/// The id that a location holds; empty if it has none.
StringRef idOf(Location location);

} // namespace adapter
