// Makes the process end quickly, and say why, whatever goes wrong in MLIR.
#pragma once

namespace adapter {

/// Bounds the memory, reports crashes, and exits when nobody reads stdout.
void guardProcess();

} // namespace adapter
