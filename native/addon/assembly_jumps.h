// Clang overlooks that an `asm goto` may leave a scope or bypass a declaration.
#pragma once

#include "exported_unit.h"

namespace weavec {

// Has each one jump to a plain `goto` beside it. It comes before the rewrites, which copy the statements that
// it replaces.
void routeAssemblyJumps(ExportedUnit &unit);

} // namespace weavec
