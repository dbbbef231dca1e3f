#include "capture.h"
#include "driver.h"
#include "js.h"

namespace weavec {

static Napi::Value decodeBytes(const Napi::CallbackInfo &call) {
  auto bytes = call[0].As<Napi::Uint8Array>();
  return toJs(call.Env(), {reinterpret_cast<char *>(bytes.Data()), bytes.ByteLength()});
}

static Napi::Object initialise(Napi::Env env, Napi::Object exports) {
  exports["llvmPrefix"] = WEAVEC_LLVM_PREFIX;
  exports["decodeBytes"] = Napi::Function::New(env, decodeBytes);
  exports["expandResponseFiles"] = Napi::Function::New(env, expandResponseFiles);
  exports["runDriver"] = Napi::Function::New(env, runDriver);
  exports["beginCapture"] = Napi::Function::New(env, beginCapture);
  exports["endCapture"] = Napi::Function::New(env, endCapture);
  return exports;
}

} // namespace weavec

using weavec::initialise;
NODE_API_MODULE(weavec, initialise)
