// The calls that CodeGen emits for `annotate` attributes: those of the plan, and those of `weavec.h`.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace weavec {

// Removes the annotations that start with `prefix`, and returns each local with the rest of its text.
llvm::MapVector<llvm::AllocaInst *, llvm::StringRef> takeAnnotations(llvm::Module &module,
                                                                     llvm::StringRef prefix);

// Those that are left only keep variables in memory, and hide from the optimiser where a field lies.
void eraseOwnAnnotations(llvm::Module &module);

} // namespace weavec
