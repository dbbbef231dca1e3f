#pragma once

#include <napi.h>

namespace weavec {

// Registers the targets and turns crash recovery on, the first time.
void initialiseLLVM();

Napi::Value expandResponseFiles(const Napi::CallbackInfo &call);

// Runs Clang's driver on a command line, with every cc1 job in this process.
Napi::Value runDriver(const Napi::CallbackInfo &call);

} // namespace weavec
