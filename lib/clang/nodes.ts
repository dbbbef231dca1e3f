// The flat AST's vocabulary. native/addon/node_format.h has the same enumerations.

/** Each comment gives the node's children, then what its `ref` holds. An absent child is `Empty`. */
export const enum Kind {
  Empty,
  /** Statements. */
  Block,
  /** Dimensions, initialiser; the variable. */
  Declare,
  /** The length of a variable-length array; the dimension's number. */
  Dimension,
  /** Declaration, condition, then, else. */
  If,
  /** Condition, body. */
  While,
  /** Condition, body. */
  Do,
  /** Start, condition, step, body. */
  For,
  /** Declaration, value, body. */
  Switch,
  /** Statement; the first of two integers, its lowest and highest value. */
  Case,
  Default,
  /** Statement; the label. */
  Label,
  Goto,
  IndirectGoto,
  /** No children; the label of a named loop, or -1. */
  Break,
  Continue,
  Return,
  /** Outputs, inputs, labels; the number of outputs. */
  Asm,
  Unsafe,
  /** Statements that open no scope. */
  Group,
  /** Code that runs we know not when: an OpenMP region, a block, a deferred statement. */
  Foreign,
  /** No children. An array section in an OpenMP clause, whose elements the generated code may touch. */
  Section,
  /** No children; the integer. */
  Integer,
  Text,
  /** No children; the variable or function. */
  Name,
  Load,
  Decay,
  /** Dimensions, operand. */
  Cast,
  AddressOf,
  Deref,
  /** Base; the field. */
  Member,
  /** Both operands as written. */
  Subscript,
  /** A vector, matrix or complex value, then any indexes into it. */
  Part,
  Unary,
  /** `++` and `--`. */
  Step,
  Binary,
  Assign,
  /** A compound assignment: place, operand; the type that it computes in. */
  Update,
  And,
  Or,
  Comma,
  Conditional,
  /** `a ?: b`. */
  Elvis,
  /** Callee, arguments. */
  Call,
  /** Initialisers in member order; a union's chosen field. */
  List,
  Zero,
  /** A compound literal: its initialiser. */
  Literal,
  /** A statement expression: its block. */
  StatementValue,
  VaArg,
  /** The pointer, then the other operands in the order of their evaluation. It may add, subtract or, with `Equal`, store. */
  Atomic,
  LabelAddress,
  /** The size of a variable-length type: what it evaluates; the type. */
  SizeOf,
  /** Any other value: the operands that it evaluates. */
  Opaque,
}

export const enum Operator {
  None,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Equal,
  NotEqual,
  Negate,
  Complement,
  Not,
  /** The halves of a complex number. */
  Real,
  Imaginary,
}

export const enum Flag {
  Lvalue = 1,
  Arrow = 2,
  /** `i[p]`. */
  Swapped = 4,
  Postfix = 8,
  /** No rewrite may replace this node. */
  Pinned = 16,
  /** Of a pointer: a typedef gives what it points to less alignment than the type has. */
  Underaligned = 32,
  InMacro = 64,
  Explicit = 128,
  /** An atomic operation that may store, or an output of assembly that CodeGen stores. */
  Writes = 256,
  /** CodeGen may skip some of its operands, or evaluate them in another order. */
  Erratic = 512,
  /** Of `&&` and `||`: the left operand is a constant that leaves the result to the right one. */
  RightDecides = 1024,
}

/** A node's number, or `NO_NODE`. */
export type NodeId = number;
export const NO_NODE: NodeId = -1;
