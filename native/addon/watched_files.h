#pragma once

#include <llvm/Support/VirtualFileSystem.h>
#include <map>
#include <napi.h>

namespace weavec {

// A file system that notes what each look at it found. Looks that found nothing count too: a new header
// can hide one later on the search path.
class WatchedFiles : public llvm::vfs::ProxyFileSystem {
public:
  using ProxyFileSystem::ProxyFileSystem;

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override;
  bool exists(const llvm::Twine &path) override { return bool(status(path)); }
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override;
  llvm::vfs::directory_iterator dir_begin(const llvm::Twine &path, std::error_code &error) override;

  // Each path and its state, all ending in a zero byte. Undefined if `filesUnchanged` could not tell.
  Napi::Value snapshot(Napi::Env env) const;

private:
  friend class WatchedFile;
  std::map<std::string, std::string> states;
  bool repeatable = true;
};

// filesUnchanged(snapshot): whether every look would find the same again.
Napi::Value filesUnchanged(const Napi::CallbackInfo &call);

} // namespace weavec
