// Values that cross between C++ and JavaScript.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <napi.h>
#include <optional>

namespace weavec {

// Arguments and paths need not be UTF-8. A stray byte travels as a lone surrogate, so that it comes back.
// The result is not a Napi::String, which assignment to a property would pass through UTF-8.
Napi::Value toJs(Napi::Env env, llvm::StringRef bytes);
std::string fromJs(Napi::Value text);
std::vector<std::string> listFromJs(Napi::Value list);

inline llvm::StringRef bytesFromJs(Napi::Value array) {
  auto bytes = array.As<Napi::Uint8Array>();
  return {reinterpret_cast<char *>(bytes.Data()), bytes.ByteLength()};
}

template <typename Strings> Napi::Array listToJs(Napi::Env env, const Strings &strings) {
  auto list = Napi::Array::New(env);
  uint32_t index = 0;
  for (llvm::StringRef text : strings)
    list[index++] = toJs(env, text);
  return list;
}

template <typename T> Napi::TypedArrayOf<T> copyToJs(Napi::Env env, const std::vector<T> &values) {
  auto array = Napi::TypedArrayOf<T>::New(env, values.size());
  std::copy(values.begin(), values.end(), array.Data());
  return array;
}

// Calls a method of `hooks`. If it throws, the exception stays pending and there is no result.
std::optional<Napi::Value> callHook(Napi::Object hooks, const char *name,
                                    std::initializer_list<napi_value> arguments);

} // namespace weavec
