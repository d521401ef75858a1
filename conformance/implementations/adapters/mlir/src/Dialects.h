// The test dialects `hi`, `mid` and `lo`, and access to any op's id and
// properties.
#pragma once

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"

namespace adapter {
using namespace mlir;

void loadDialects(MLIRContext &context);

/// Called whenever the folder of an `add` folds.
inline std::function<void(Operation *)> onFold;

/// The id that a location holds; empty if it has none.
StringRef idOf(Location location);

DictionaryAttr getProperties(Operation *op);
void setProperties(Operation *op, DictionaryAttr properties);

/// The attribute called `name`, or else the property.
Attribute findAttribute(Operation *op, StringRef name);

} // namespace adapter
