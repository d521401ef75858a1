// Makes the process end quickly, and say why, whatever goes wrong in MLIR.
#pragma once

namespace adapter {

/// Reports crashes, and exits when nobody reads stdout.
void guardProcess();

} // namespace adapter
