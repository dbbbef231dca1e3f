#pragma once

#include <llvm/IR/Function.h>

namespace weavec {

// Clang zeroes a local at its declaration. This zeroes those whose declaration a jump bypasses, and the
// result of a function that ends without a `return`.
void zeroRemainingLocals(llvm::Function &function);

// The zeroing of a local must not call `memset` where it may be part of it: in a unit that defines it, or
// that is told not to take it for the C library's.
void zeroWithoutCalls(llvm::Module &module);

} // namespace weavec
