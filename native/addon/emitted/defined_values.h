#pragma once

#include <llvm/IR/Function.h>

namespace weavec {

// LLVM deletes a test of a value that is poison, or that it has been told the range of: a check of ours, or a
// test of the program's that a proof rests on. This gives each such value one meaning for all its uses.
void defineValues(llvm::Function &function, bool keepsLowestBit);

} // namespace weavec
