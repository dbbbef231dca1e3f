// Builds the runtime's `struct loan`, which says that a pointer is only borrowed if certain others are.
#pragma once

#include <llvm/IR/Module.h>

namespace weavec {

constexpr const char *LoanPrefix = "__weavec_loan.";

// `onward` has the symbols of those others, between spaces. Without a symbol of its own the loan is private.
llvm::GlobalVariable *defineLoan(llvm::Module &module, llvm::StringRef symbol, llvm::StringRef onward);

} // namespace weavec
