// Where a unit's record lives in what the compiler and the linker write. Its content means nothing here.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Module;
}
namespace Napi {
class CallbackInfo;
class Value;
} // namespace Napi

namespace weavec {

inline constexpr llvm::StringLiteral RecordSection = ".weavec";
// In a linked library. `strip` takes a name that starts so for debugging data, and removes the section. With a
// name in `.debug`, dwz would refuse the file.
inline constexpr llvm::StringLiteral LibraryRecordSection = ".line.weavec";

void embedRecord(llvm::Module &module, llvm::StringRef record);

// Every record that was embedded in the module, or in those that were merged into it.
std::string embeddedRecords(const llvm::Module &module);

// The file-scope assembly that the program itself has, without the record, which may be megabytes long.
llvm::StringRef ownAssembly(const llvm::Module &module);

// attachRecords(path, bytes): adds the records to a linked shared library, or says why it cannot.
Napi::Value attachRecords(const Napi::CallbackInfo &call);

} // namespace weavec
