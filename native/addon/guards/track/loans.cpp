#include "track/loans.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>

using namespace llvm;

namespace weavec {

GlobalVariable *defineLoan(Module &module, StringRef symbol, StringRef onward) {
  IntegerType *word = Type::getInt32Ty(module.getContext());
  SmallVector<StringRef> names;
  SplitString(onward, names);
  SmallVector<Constant *> fields{ConstantInt::get(word, 0), ConstantInt::get(word, names.size())};
  for (StringRef name : names)
    fields.push_back(module.getOrInsertGlobal(name, word, [&] {
      auto *other = new GlobalVariable(module, word, false, GlobalValue::ExternalWeakLinkage, nullptr, name);
      other->setVisibility(GlobalValue::HiddenVisibility);
      return other;
    }));
  Constant *content = ConstantStruct::getAnon(fields);
  auto *loan = new GlobalVariable(module, content->getType(), false, GlobalValue::PrivateLinkage, content,
                                  symbol.empty() ? LoanPrefix : symbol);
  loan->setAlignment(Align(alignof(void *)));
  if (!symbol.empty()) {
    loan->setLinkage(GlobalValue::WeakAnyLinkage);
    loan->setVisibility(GlobalValue::HiddenVisibility);
  }
  return loan;
}

} // namespace weavec
