#pragma once

#include <napi.h>

namespace weavec {

// readCompileCommands(folder): what libclang gives for a compilation database, for when FFI is not installed.
Napi::Value readCompileCommands(const Napi::CallbackInfo &call);

} // namespace weavec
