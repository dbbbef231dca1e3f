#include "record_section.h"

#include "js.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/ObjCopy/ConfigManager.h>
#include <llvm/ObjCopy/ObjCopy.h>
#include <llvm/Object/Binary.h>
#include <llvm/Support/Signals.h>

using namespace llvm;

namespace weavec {

// The flag "e" makes a final link drop the section, and `ld -r` keep it.
static std::string opening() {
  return (".pushsection " + RecordSection + ",\"e\",%progbits\n.ascii \"").str();
}

static constexpr StringLiteral Closing = "\"\n.popsection /* end of the record */";

// As file-scope assembly, the record passes through every optimiser, sanitizer and -save-temps untouched.
void embedRecord(Module &module, StringRef record) {
  if (!module.getTargetTriple().isOSBinFormatELF())
    return;
  std::string text = opening();
  for (unsigned char byte : record) {
    if (isPrint(byte) && byte != '"' && byte != '\\')
      text += byte;
    else
      text += {'\\', char('0' + (byte >> 6)), char('0' + (byte >> 3 & 7)), char('0' + (byte & 7))};
  }
  module.appendModuleInlineAsm(text + Closing.str());
}

// The record is embedded before CodeGen runs, so the program's assembly follows it.
StringRef ownAssembly(const Module &module) {
  StringRef all = module.getModuleInlineAsm();
  size_t closing = all.rfind(Closing);
  return closing == StringRef::npos ? all : all.substr(closing + Closing.size());
}

std::string embeddedRecords(const Module &module) {
  std::string records;
  StringRef rest = module.getModuleInlineAsm();
  while (!(rest = rest.split(opening()).second).empty()) {
    for (StringRef text = rest.split('"').first; !text.empty();) {
      unsigned char byte = text.front();
      bool escaped = byte == '\\' && !text.substr(1, 3).getAsInteger(8, byte);
      records += byte;
      text = text.substr(escaped ? 4 : 1);
    }
  }
  return records;
}

static Error addSection(const std::string &path, StringRef content) {
  Expected<object::OwningBinary<object::Binary>> library = object::createBinary(path);
  if (!library)
    return library.takeError();
  objcopy::ConfigManager config;
  auto add = [&](StringRef name, StringRef bytes) {
    config.Common.AddSection.emplace_back(name, MemoryBuffer::getMemBuffer(bytes, "", false));
  };
  // This byte outlasts `strip`, and tells the library's users that rebuilding it would not give them a
  // record.
  add(RecordSection, StringRef("\0", 1));
  if (!content.empty())
    add(LibraryRecordSection, content);
  SmallString<0> bytes;
  raw_svector_ostream copy(bytes);
  if (Error error = objcopy::executeObjcopyOnBinary(config, *library->getBinary(), copy))
    return error;
  // In place, as the linker wrote it, so that its mode and any links to it stay.
  sys::RemoveFileOnSignal(path);
  std::error_code failure;
  raw_fd_ostream file(path, failure);
  if (!failure) {
    file << bytes;
    file.close();
    failure = file.error();
    file.clear_error();
  }
  sys::DontRemoveFileOnSignal(path);
  return errorCodeToError(failure);
}

Napi::Value attachRecords(const Napi::CallbackInfo &call) {
  if (Error error = addSection(fromJs(call[0]), bytesFromJs(call[1])))
    return toJs(call.Env(), toString(std::move(error)));
  return call.Env().Undefined();
}

} // namespace weavec
