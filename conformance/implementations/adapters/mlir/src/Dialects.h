// The test dialects `hi`, `mid` and `lo`, and the ids of ops.
#pragma once

#include "Ops.h"

namespace adapter {

void loadDialects(MLIRContext &context);

/// The ops that come with `func.func`, and of which the model knows nothing.
SmallVector<RegisteredOperationName> bystanders(MLIRContext &context);

/// The id that a location holds; empty if it has none.
StringRef idOf(Location location);

} // namespace adapter
