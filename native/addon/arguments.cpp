#include "arguments.h"

#include "js.h"

#include <clang/Options/Options.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>

using namespace llvm;

namespace weavec {

static const char *kindOf(const opt::Option &option) {
  if (option.getKind() == opt::Option::InputClass)
    return "input";
  if (option.getKind() == opt::Option::UnknownClass || option.hasFlag(clang::options::Unsupported))
    return "unknown";
  return "option";
}

Napi::Value groupArguments(const Napi::CallbackInfo &call) {
  std::vector<std::string> words = listFromJs(call[0]);
  std::vector<const char *> pointers;
  for (const std::string &word : words)
    pointers.push_back(word.c_str());
  opt::InputArgList list(pointers.data(), pointers.data() + pointers.size());
  auto groups = Napi::Array::New(call.Env());
  for (unsigned next = 0; next < words.size();) {
    unsigned first = next;
    std::unique_ptr<opt::Arg> argument =
        clang::getDriverOptTable().ParseOneArg(list, next, opt::Visibility(clang::options::ClangOption));
    auto group = Napi::Object::New(call.Env());
    group["kind"] = argument ? kindOf(argument->getOption()) : "incomplete";
    group["name"] = toJs(call.Env(), argument ? argument->getOption().getPrefixedName() : "");
    group["words"] = listToJs(call.Env(), ArrayRef(words).drop_front(first).take_front(next - first));
    groups[groups.Length()] = group;
  }
  return groups;
}

} // namespace weavec
