// A guard becomes one piece of inline assembly whose cold part lies after the section's code. Since it splits
// no block and its cold call keeps every register, the back end treats the function much as it would
// unguarded.
#pragma once

#include "guards/lowered.h"
#include "objects.h"
#include "optimise/groups.h"

#include <llvm/Support/FormatVariadic.h>

namespace weavec {

// Write the filter, then `callCold`, then `finish`. The code may overwrite r11 and the flags.
class Assembly {
public:
  explicit Assembly(llvm::Instruction *before) : builder(before) {}

  llvm::IRBuilder<> builder;

  template <typename... Values> void line(const char *format, Values &&...values) {
    text += llvm::formatv(format, std::forward<Values>(values)...).str() + "\n";
  }

  // These return the text of an operand.

  // A second scratch register. It must be asked for before any input.
  std::string scratch();
  std::string input(llvm::Value *value) { return "$" + inputNumber(value, "r"); }
  static std::string lowByte(llvm::StringRef operand) { return ("${" + operand.drop_front() + ":b}").str(); }
  static std::string lowWord(llvm::StringRef operand) { return ("${" + operand.drop_front() + ":k}").str(); }
  // For `lea`.
  std::string address(llvm::Value *base, int64_t offset);
  // For `lea`, and takes no register if it is a local or a global.
  std::string object(llvm::Value *start);

  // Whether the pointer is better given by `address` than by `input`.
  bool isCrowded(const llvm::Value *base) const;

  void coldIf(llvm::StringRef condition);
  void beginCold();
  void resumeIf(llvm::StringRef condition);
  void endCold();
  // `pointer` is an operand for `lea`, which the trampoline gets in r11.
  void callCold(llvm::StringRef trampoline, llvm::StringRef pointer,
                llvm::ArrayRef<llvm::StringRef> pushed = {});
  // Adds the descriptor and inserts the code. Returns what it leaves in the scratch register, if it has one.
  llvm::Value *finish(weavec_cold_kind kind, const Group &group, std::optional<KnownObject> object);
  llvm::Value *finishWithoutDescriptor();

  // Inserts code that makes no call.
  llvm::Value *insert();

private:
  std::string memory(llvm::Value *address);
  std::string inputNumber(llvm::Value *value, llvm::StringRef constraint);
  void describe(weavec_cold_kind kind, const Group &group, std::optional<KnownObject> object);
  void addBytes(std::string &bytes);
  void callAndResume(llvm::StringRef callee);
  llvm::Value *close();
  void useStack();

  std::string text, constraints;
  llvm::StringRef trampoline;
  llvm::SmallVector<llvm::Value *> inputs;
  llvm::SmallVector<llvm::StringRef> inputConstraints;
  bool hasScratch = false, calls = false;
};

} // namespace weavec
