// The C helpers that checks call. They are parsed ahead of the unit, and inlined wherever they are used.
// The text uses no macro and only reserved names, since a precompiled header's macros are already in force.
import { AUDIT_MARKERS } from "./audit";
import { CHECKS, type CheckDefinition, type CheckKind, isGuard, symbolOf } from "./checks";
import { LIBRARY_STAND_INS, LIBRARY_TERMS, RUNTIME_TERMS, WITHOUT_RUNTIME } from "./library-prelude";
import { REBASE_MARKER } from "./rebases";

export interface PreludeOptions {
  /** The guard markers are available. */
  readonly runtime: boolean;
  /** Each access that CodeGen emits must belong to a site. */
  readonly audit?: boolean;
  /** What a failed check does: trap on the spot, or have the runtime say why and then stop or go on. */
  readonly failure: "trap" | "stop" | "report";
}

const INLINE =
  "static __inline__ __attribute__((__always_inline__, __nodebug__, __unused__, __no_instrument_function__, __no_profile_instrument_function__))";
const SPELLINGS: Readonly<Record<string, string>> = {
  u64: "unsigned long long",
  i64: "long long",
  address: "const volatile void *",
  size: "__typeof__(sizeof 0)",
};

/** Arithmetic on sizes. On overflow a need becomes the largest size and a have becomes zero. */
const TERMS = [
  "u64 __weavec_size(i64 $n) { return $n < 0 ? 0 : (u64)$n; }",
  "u64 __weavec_need_sum(u64 $a, u64 $b) { return $a + $b < $a ? ~0ull : $a + $b; }",
  "u64 __weavec_have_sum(u64 $a, u64 $b) { return $a + $b < $a ? 0 : $a + $b; }",
  "u64 __weavec_need_product(u64 $a, u64 $b) { return __builtin_mul_overflow($a, $b, &$a) ? ~0ull : $a; }",
  "u64 __weavec_have_product(u64 $a, u64 $b) { return __builtin_mul_overflow($a, $b, &$a) ? 0 : $a; }",
  `i64 __weavec_signed_affine(i64 $n, i64 $scale, i64 $extra) {
  if (__builtin_mul_overflow($n, $scale, &$scale) || __builtin_add_overflow($scale, $extra, &$extra))
    return $n < 0 ? 0 : (i64)(~0ull >> 1);
  return $extra;
}`,
  "u64 __weavec_difference(u64 $a, u64 $b) { return $a > $b ? $a - $b : 0; }",
  "u64 __weavec_minimum(u64 $a, u64 $b) { return $a < $b ? $a : $b; }",
  "u64 __weavec_count(u64 $bytes, u64 $stride, u64 $reach) { return $bytes < $reach ? 0 : ($bytes - $reach) / $stride + 1; }",
  "address __weavec_offset(address $p, i64 $bytes) { return (const volatile char *)$p + $bytes; }",
  "u64 __weavec_distance(address $from, address $to) { return __weavec_difference((size)$to, (size)$from); }",
  "u64 __weavec_room(address $p, address $start, u64 $bytes) { return __weavec_difference($bytes, (size)$p - (size)$start); }",
  `int __weavec_ends_within(address $p, address $start, u64 $bytes, u64 $n, u64 $scale, u64 $extra, u64 $width) {
  size $end = (size)$p - (size)$start + (size)($n * $scale + $extra);
  return $width <= $end && $end <= $bytes;
}`,
  `u64 __weavec_field(address $p, int $bytes, int $signed) {
  union { u64 $w8; unsigned $w4; unsigned short $w2; unsigned char $w1; } $v;
  __builtin_memcpy(&$v, (const void *)$p, (size)$bytes);
  $v.$w8 = $bytes == 8 ? $v.$w8 : $bytes == 4 ? $v.$w4 : $bytes == 2 ? $v.$w2 : $v.$w1;
  return $signed ? (u64)((i64)($v.$w8 << (64 - 8 * $bytes)) >> (64 - 8 * $bytes)) : $v.$w8;
}`,
  "u64 __weavec_strnlen(const char *$s, u64 $limit) { u64 $n = 0; while ($n < $limit && $s[$n]) ++$n; return $n; }",
];

function guardDeclaration(kind: CheckKind): string {
  const { parameters, trailing }: CheckDefinition = CHECKS[kind];
  const all = [...parameters, "const char *, u64", ...(trailing ? [trailing] : [])];
  return `void ${symbolOf(kind)}(${all.join(", ")}) __attribute__((__nothrow__));`;
}

function checkDefinition(kind: CheckKind, { failure, runtime }: PreludeOptions): string {
  const { parameters, fails, reports = "0, 0", object }: CheckDefinition = CHECKS[kind];
  const all = failure === "trap" ? parameters : [...parameters, "const char *$file, u64 $site"];
  const report =
    runtime && object
      ? `__weavec_${failure}_in($file, $site, ${reports}, ${object})`
      : `__weavec_${failure}($file, $site, ${reports})`;
  const action = failure === "trap" ? "__builtin_trap()" : report;
  return `void ${symbolOf(kind)}(${all.join(", ") || "void"}) { if (__builtin_expect(${fails}, 0)) ${action}; }`;
}

/** Spells out the short type names, and makes each `$name` a reserved one. */
function spelledOut(text: string): string {
  return text.replace(
    /\$\w+|\b(?:u64|i64|address|size)\b/g,
    (word) => SPELLINGS[word] ?? `__w_${word.slice(1)}`,
  );
}

export function prelude(options: PreludeOptions): string {
  const { runtime, failure, audit } = options;
  const attributes = failure === "stop" ? "__cold__, __nothrow__, __noreturn__" : "__cold__, __nothrow__";
  const terms = [...TERMS, ...LIBRARY_TERMS, ...(runtime ? RUNTIME_TERMS : WITHOUT_RUNTIME.terms)];
  const kinds = Object.keys(CHECKS) as CheckKind[];
  const guards = kinds.filter(isGuard);
  const checks = kinds.filter(
    (kind) => !isGuard(kind) && !((runtime ? "withoutRuntime" : "withRuntime") in CHECKS[kind]),
  );
  const failures = [
    `${failure}(const char *, u64, u64, u64)`,
    ...(runtime ? [`${failure}_in(const char *, u64, u64, u64, address)`] : []),
  ];
  const lines = [
    "#pragma clang diagnostic push",
    '#pragma clang diagnostic ignored "-Weverything"',
    ...(failure === "trap"
      ? []
      : failures.map((signature) => `void __weavec_${signature} __attribute__((${attributes}));`)),
    ...(runtime
      ? [...guards.map(guardDeclaration), REBASE_MARKER, ...LIBRARY_STAND_INS]
      : WITHOUT_RUNTIME.declarations),
    ...(audit ? AUDIT_MARKERS : []),
    ...[...terms, ...checks.map((check) => checkDefinition(check, options))].map(
      (helper) => `${INLINE}\n${helper}`,
    ),
    "#pragma clang diagnostic pop",
  ];
  return `${spelledOut(lines.join("\n"))}\n`;
}
