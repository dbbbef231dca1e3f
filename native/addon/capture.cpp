#include "capture.h"

#include "js.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/ChainedDiagnosticConsumer.h>

using namespace clang;

namespace weavec {
namespace {

struct CapturedDiagnostic {
  DiagnosticsEngine::Level level;
  std::string message, option, file;
  unsigned line = 0, column = 0;
};

struct Capture {
  IntrusiveRefCntPtr<llvm::vfs::FileSystem> fileSystem;
  std::vector<CapturedDiagnostic> diagnostics;
};

std::optional<Capture> capture;

class Collector : public DiagnosticConsumer {
  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override {
    SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    CapturedDiagnostic &captured = capture->diagnostics.emplace_back();
    captured.level = level;
    captured.message = message.str();
    captured.option = diagnostic.getDiags()->getDiagnosticIDs()->getWarningOptionForDiag(diagnostic.getID());
    if (!diagnostic.hasSourceManager() || diagnostic.getLocation().isInvalid())
      return;
    const SourceManager &sources = diagnostic.getSourceManager();
    if (PresumedLoc place = sources.getPresumedLoc(sources.getFileLoc(diagnostic.getLocation()));
        place.isValid()) {
      captured.file = place.getFilename();
      captured.line = place.getLine();
      captured.column = place.getColumn();
    }
  }
};

const char *nameOf(DiagnosticsEngine::Level level) {
  switch (level) {
  case DiagnosticsEngine::Error:
  case DiagnosticsEngine::Fatal:
    return "error";
  case DiagnosticsEngine::Warning:
    return "warning";
  case DiagnosticsEngine::Remark:
    return "remark";
  default:
    return "note";
  }
}

} // namespace

void beginCapture(const Napi::CallbackInfo &call) {
  capture = Capture{llvm::vfs::getRealFileSystem(), {}};
  auto sources = call[0].As<Napi::Array>();
  if (sources.Length() == 0)
    return;
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  for (uint32_t index = 0; index < sources.Length(); index++) {
    auto source = sources.Get(index).As<Napi::Array>();
    auto bytes = source.Get(1u).As<Napi::Uint8Array>();
    std::string path = fromJs(source.Get(0u));
    StringRef text(reinterpret_cast<char *>(bytes.Data()), bytes.ByteLength());
    memory->addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy(text, path));
  }
  auto overlay = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(capture->fileSystem);
  overlay->pushOverlay(memory);
  capture->fileSystem = overlay;
}

Napi::Value endCapture(const Napi::CallbackInfo &call) {
  Napi::Env env = call.Env();
  auto list = Napi::Array::New(env);
  for (const CapturedDiagnostic &captured : capture->diagnostics) {
    auto diagnostic = Napi::Object::New(env);
    diagnostic["severity"] = nameOf(captured.level);
    diagnostic["message"] = toJs(env, captured.message);
    diagnostic["option"] = captured.option;
    diagnostic["file"] = toJs(env, captured.file);
    diagnostic["line"] = captured.line;
    diagnostic["column"] = captured.column;
    list[list.Length()] = diagnostic;
  }
  capture.reset();
  return list;
}

IntrusiveRefCntPtr<llvm::vfs::FileSystem> sourceFileSystem() {
  return capture ? capture->fileSystem : llvm::vfs::getRealFileSystem();
}

void captureDiagnostics(DiagnosticsEngine &diagnostics) {
  if (capture)
    diagnostics.setClient(
        new ChainedDiagnosticConsumer(diagnostics.takeClient(), std::make_unique<Collector>()));
}

} // namespace weavec
