#include "js.h"

#include <llvm/Support/ConvertUTF.h>

using namespace llvm;

namespace weavec {

constexpr char16_t StrayByte = 0xdc00;

Napi::Value toJs(Napi::Env env, StringRef bytes) {
  std::u16string text(bytes.size(), 0);
  const UTF8 *from = bytes.bytes_begin();
  auto *start = reinterpret_cast<UTF16 *>(text.data()), *to = start;
  while (ConvertUTF8toUTF16(&from, bytes.bytes_end(), &to, start + text.size(), strictConversion) !=
         conversionOK)
    *to++ = StrayByte + *from++;
  return Napi::String::New(env, text.data(), to - start);
}

std::string fromJs(Napi::Value value) {
  std::u16string text = value.As<Napi::String>();
  std::string bytes(text.size() * 3, 0);
  const auto *from = reinterpret_cast<const UTF16 *>(text.data()), *end = from + text.size();
  auto *start = reinterpret_cast<UTF8 *>(bytes.data()), *to = start;
  while (ConvertUTF16toUTF8(&from, end, &to, start + bytes.size(), strictConversion) != conversionOK)
    *to++ = *from++ - StrayByte;
  bytes.resize(to - start);
  return bytes;
}

std::vector<std::string> listFromJs(Napi::Value value) {
  auto list = value.As<Napi::Array>();
  std::vector<std::string> strings;
  for (uint32_t index = 0; index < list.Length(); index++)
    strings.push_back(fromJs(list[index]));
  return strings;
}

std::optional<Napi::Value> callHook(Napi::Object hooks, const char *name,
                                    std::initializer_list<napi_value> arguments) {
  if (hooks.Env().IsExceptionPending())
    return std::nullopt;
  Napi::Value result = hooks.Get(name).As<Napi::Function>().Call(hooks, arguments);
  if (hooks.Env().IsExceptionPending())
    return std::nullopt;
  return result;
}

} // namespace weavec
