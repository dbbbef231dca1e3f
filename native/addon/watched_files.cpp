#include "watched_files.h"

#include "capture.h"
#include "js.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

using namespace llvm;

namespace weavec {

// A state is one letter for what is at the path or, once the file was read, a digest of what Clang got.
static std::string stateOf(const ErrorOr<vfs::Status> &status) {
  return !status ? "-" : status->isDirectory() ? "d" : status->isRegularFile() ? "f" : "?";
}

static std::string stateOf(const MemoryBuffer &content) {
  XXH128_hash_t digest = xxh3_128bits(arrayRefFromStringRef(content.getBuffer()));
  return utohexstr(digest.high64, true, 16) + utohexstr(digest.low64, true, 16);
}

class WatchedFile : public vfs::File {
public:
  WatchedFile(std::unique_ptr<vfs::File> inner, WatchedFiles &files, std::string path)
      : inner(std::move(inner)), files(&files), path(std::move(path)) {}

  ErrorOr<vfs::Status> status() override { return inner->status(); }
  ErrorOr<std::string> getName() override { return inner->getName(); }
  std::error_code close() override { return inner->close(); }

  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &name, int64_t size, bool terminated,
                                                   bool isVolatile) override {
    auto content = inner->getBuffer(name, size, terminated, isVolatile);
    if (content)
      files->states[path] = stateOf(**content);
    return content;
  }

private:
  std::unique_ptr<vfs::File> inner;
  IntrusiveRefCntPtr<WatchedFiles> files;
  std::string path;
};

ErrorOr<vfs::Status> WatchedFiles::status(const Twine &path) {
  auto status = ProxyFileSystem::status(path);
  states.emplace(path.str(), stateOf(status));
  return status;
}

ErrorOr<std::unique_ptr<vfs::File>> WatchedFiles::openFileForRead(const Twine &path) {
  auto file = ProxyFileSystem::openFileForRead(path);
  std::string state = stateOf(file ? (*file)->status() : ProxyFileSystem::status(path));
  // A pipe gives its content only once.
  repeatable &= state != "?";
  states.emplace(path.str(), state);
  if (!file)
    return file;
  return std::unique_ptr<vfs::File>(new WatchedFile(std::move(*file), *this, path.str()));
}

vfs::directory_iterator WatchedFiles::dir_begin(const Twine &path, std::error_code &error) {
  repeatable = false;
  return ProxyFileSystem::dir_begin(path, error);
}

Napi::Value WatchedFiles::snapshot(Napi::Env env) const {
  if (!repeatable)
    return env.Undefined();
  std::string text;
  for (const auto &[path, state] : states)
    text += path + '\0' + state + '\0';
  return toJs(env, text);
}

static bool isInState(StringRef path, StringRef state) {
  auto files = sourceFileSystem();
  std::string found = stateOf(files->status(path));
  if (state.size() == 1 || found != "f")
    return found == state;
  auto content = files->getBufferForFile(path, -1, false);
  return content && stateOf(**content) == state;
}

Napi::Value filesUnchanged(const Napi::CallbackInfo &call) {
  std::string snapshot = fromJs(call[0]);
  for (StringRef path, state, rest = snapshot; !rest.empty();) {
    std::tie(path, rest) = rest.split('\0');
    std::tie(state, rest) = rest.split('\0');
    if (!isInState(path, state))
      return Napi::Boolean::New(call.Env(), false);
  }
  return Napi::Boolean::New(call.Env(), true);
}

} // namespace weavec
