// Where a unit's record lives in what the compiler and the linker write. Its content means nothing here.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <napi.h>

namespace llvm {
class Module;
}

namespace weavec {

inline constexpr llvm::StringLiteral RecordSection = ".weavec";

void embedRecord(llvm::Module &module, llvm::StringRef record);

// Every record that was embedded in the module, or in those that were merged into it.
std::string embeddedRecords(const llvm::Module &module);

// attachRecords(path, bytes): adds the section to a linked shared library. Gives the reason if it cannot.
Napi::Value attachRecords(const Napi::CallbackInfo &call);

} // namespace weavec
