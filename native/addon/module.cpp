#include "arguments.h"
#include "capture.h"
#include "compile_commands.h"
#include "driver.h"
#include "js.h"
#include "link_inputs.h"
#include "record_section.h"
#include "watched_files.h"

#include <llvm/Support/TargetSelect.h>
#include <malloc.h>

namespace weavec {

static Napi::Object initialise(Napi::Env env, Napi::Object exports) {
  // libclang shares this LLVM, and recognises the name of a cross compiler only if it knows the target.
  llvm::InitializeAllTargetInfos();
  exports["llvmPrefix"] = WEAVEC_LLVM_PREFIX;
  exports["expandResponseFiles"] = Napi::Function::New(env, expandResponseFiles);
  exports["groupArguments"] = Napi::Function::New(env, groupArguments);
  exports["readCompileCommands"] = Napi::Function::New(env, readCompileCommands);
  exports["runDriver"] = Napi::Function::New(env, runDriver);
  exports["beginCapture"] = Napi::Function::New(env, beginCapture);
  exports["endCapture"] = Napi::Function::New(env, endCapture);
  exports["readLinkInput"] = Napi::Function::New(env, readLinkInput);
  exports["attachRecords"] = Napi::Function::New(env, attachRecords);
  exports["filesUnchanged"] = Napi::Function::New(env, filesUnchanged);
  exports["trimHeap"] = Napi::Function::New(env, [](const Napi::CallbackInfo &) { malloc_trim(0); });
  return exports;
}

} // namespace weavec

using weavec::initialise;
NODE_API_MODULE(weavec, initialise)
