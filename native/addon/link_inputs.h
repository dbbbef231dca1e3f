#pragma once

#include <napi.h>

namespace weavec {

// readLinkInput(path, member?): the symbols and records of an object, a shared library or the member of an
// archive at that offset; or an archive's index.
Napi::Value readLinkInput(const Napi::CallbackInfo &call);

} // namespace weavec
