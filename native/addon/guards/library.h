// What the passes know of the C library. lib/plan/library-traits.ts reads it off the contracts.
#pragma once

#include <llvm/IR/PassManager.h>

namespace weavec {

// Each trait is an attribute of a function.

// No call of it that returns ends a lifetime or synchronises.
constexpr llvm::StringLiteral KeepsObjects = "weavec-keeps-objects";
// It returns the address of a variable of the library's own, whose memory is untracked. So is the table that
// such a variable may point to.
constexpr llvm::StringLiteral LocatesVariable = "weavec-locates-variable";

// CodeGen has not yet declared the functions, so the module keeps the request until `describeLibrary`.
void requestTrait(llvm::Module &module, llvm::StringRef trait, llvm::ArrayRef<llvm::StringRef> symbols);

// Gives the declarations their traits, and the attributes that LLVM would infer later.
void describeLibrary(llvm::Module &module, llvm::FunctionAnalysisManager &analyses);

// A link keeps one unit's declaration of `malloc`, and that may say that a new block holds nothing.
void describeAllocationsAtCalls(llvm::Module &module);

bool isResultOf(llvm::StringRef trait, const llvm::Value *value);

} // namespace weavec
