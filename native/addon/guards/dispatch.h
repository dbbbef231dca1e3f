#pragma once

#include <llvm/IR/Function.h>

namespace weavec {

// The back end copies a computed goto only into predecessors with one successor, and a check at the end of an
// interpreter's handler has two. Giving each such edge its own block keeps the dispatch threaded.
bool splitEdgesIntoDispatch(llvm::Function &function);

} // namespace weavec
