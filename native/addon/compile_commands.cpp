#include "compile_commands.h"

#include "js.h"

#include <clang/Tooling/CompilationDatabase.h>

namespace weavec {

Napi::Value readCompileCommands(const Napi::CallbackInfo &call) {
  Napi::Env env = call.Env();
  std::string error;
  auto database = clang::tooling::CompilationDatabase::loadFromDirectory(fromJs(call[0]), error);
  if (!database) {
    llvm::errs() << error;
    return env.Undefined();
  }
  auto commands = Napi::Array::New(env);
  for (const clang::tooling::CompileCommand &each : database->getAllCompileCommands()) {
    auto command = Napi::Object::New(env);
    command["directory"] = toJs(env, each.Directory);
    command["file"] = toJs(env, each.Filename);
    command["words"] = listToJs(env, each.CommandLine);
    commands[commands.Length()] = command;
  }
  return commands;
}

} // namespace weavec
