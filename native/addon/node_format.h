// The flat AST. lib/clang/nodes.ts has the same enumerations, and says what each node holds.
#pragma once

#include <cstdint>

namespace weavec {

// clang-format off
enum class Kind : uint8_t {
  Empty, Block, Declare, Dimension, If, While, Do, For, Switch, Case, Default, Label, Goto, IndirectGoto,
  Break, Continue, Return, Asm, Unsafe, Group, Foreign, Section,
  Integer, Text, Name, Load, Decay, Cast, AddressOf, Deref, Member, Subscript, Part, Unary, Step, Binary,
  Assign, Update, And, Or, Comma, Conditional, Elvis, Call, List, Zero, Literal, StatementValue, VaArg,
  Atomic, LabelAddress, SizeOf, Opaque,
};

enum class Operator : uint8_t {
  None, Add, Subtract, Multiply, Divide, Remainder, ShiftLeft, ShiftRight, BitAnd, BitOr, BitXor,
  Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual, Negate, Complement, Not, Real, Imaginary,
};

enum Flag : uint16_t {
  Lvalue = 1, Arrow = 2, Swapped = 4, Postfix = 8, Pinned = 16, Underaligned = 32, InMacro = 64,
  Explicit = 128, Writes = 256, Erratic = 512, RightDecides = 1024,
};
// clang-format on

struct Node {
  Kind kind = Kind::Empty;
  Operator op = Operator::None;
  uint16_t flags = 0;
  int32_t type = -1;
  int32_t ref = -1;
  int32_t firstChild = 0;
  int32_t childCount = 0;
  int32_t file = 0;
  int32_t line = 0;
  int32_t column = 0;
};

} // namespace weavec
