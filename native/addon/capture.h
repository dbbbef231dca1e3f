// For the library: sources that exist only in memory, and diagnostics as data. Both apply to every run of
// the driver between `beginCapture` and `endCapture`.
#pragma once

#include <clang/Basic/Diagnostic.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <napi.h>

namespace weavec {

// Takes a list of [absolute path, bytes].
void beginCapture(const Napi::CallbackInfo &call);
// Gives the diagnostics, in the order in which they were printed.
Napi::Value endCapture(const Napi::CallbackInfo &call);

// The real file system, under any sources in memory.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> sourceFileSystem();
void captureDiagnostics(clang::DiagnosticsEngine &diagnostics);

} // namespace weavec
