// Gaps around the locals that guards may look up, and their shadow from scope to scope.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/ValueHandle.h>

namespace weavec {

using BlockSet = llvm::SmallPtrSet<const llvm::BasicBlock *, 32>;

BlockSet blocksInCycles(llvm::Function &function);

// Where the function gives up its frame. A tail call touches no local, and must stay next to its return.
llvm::SmallVector<llvm::Instruction *> exitsOf(llvm::Function &function);

// Moves every fixed-size local to the start, so that splitting the entry block leaves them in it.
void gatherAllocas(llvm::Function &function);

// The exposed allocas and by-value parameters.
llvm::SmallVector<llvm::WeakVH> exposedLocals(llvm::Function &function,
                                              const llvm::SmallPtrSetImpl<const llvm::Value *> &bounded);

// Returns whether the function now writes shadow.
bool trackLocals(llvm::Function &function, llvm::ArrayRef<llvm::WeakVH> locals);

// LLVM would give an array whose length turns out constant a place that outlasts its scope.
void keepArraysDynamic(llvm::Function &function);

} // namespace weavec
