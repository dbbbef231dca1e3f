#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <napi.h>

namespace weavec {

// Runs one cc1 job. Clears `reusable` if the job leaves state behind that the next one would see.
int runFrontend(llvm::ArrayRef<const char *> command, Napi::Object hooks, bool &reusable);

} // namespace weavec
