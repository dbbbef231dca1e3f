// Clang overlooks that an `asm goto` may bypass a declaration, and marks a scope that then never starts.
#pragma once

#include <llvm/IR/Function.h>

namespace weavec {

// Such a local then lives as long as its function, like one that a `goto` bypasses.
void unmarkBypassedLocals(llvm::Function &function);

} // namespace weavec
