#pragma once

#include <napi.h>

namespace weavec {

// groupArguments(words): splits a command line as Clang's driver would, into options with their values.
Napi::Value groupArguments(const Napi::CallbackInfo &call);

} // namespace weavec
