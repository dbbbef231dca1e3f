#pragma once

#include <llvm/IR/Function.h>

namespace weavec {

// Clang zeroes a local at its declaration. This zeroes those whose declaration a jump bypasses, and the
// result of a function that ends without a `return`.
void zeroRemainingLocals(llvm::Function &function);

// In a unit that defines `memset`, the zeroing of a local must not call it: that may be `memset`'s own.
void zeroWithoutCalls(llvm::Module &module);

} // namespace weavec
