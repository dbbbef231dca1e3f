// The C helpers that checks call. They are parsed ahead of the unit, and inlined wherever they are used.
// The text uses no macro and only reserved names, since a precompiled header's macros are already in force.
import { LIBRARY_CHECKS, LIBRARY_GUARDS, LIBRARY_TERMS, WITHOUT_RUNTIME } from "./library-prelude";

export interface PreludeOptions {
  /** The guard markers are available. */
  readonly runtime: boolean;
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
  `u64 __weavec_field(address $p, int $bytes, int $signed) {
  union { u64 $w8; unsigned $w4; unsigned short $w2; unsigned char $w1; } $v;
  __builtin_memcpy(&$v, (const void *)$p, (size)$bytes);
  $v.$w8 = $bytes == 8 ? $v.$w8 : $bytes == 4 ? $v.$w4 : $bytes == 2 ? $v.$w2 : $v.$w1;
  return $signed ? (u64)((i64)($v.$w8 << (64 - 8 * $bytes)) >> (64 - 8 * $bytes)) : $v.$w8;
}`,
  "u64 __weavec_strnlen(const char *$s, u64 $limit) { u64 $n = 0; while ($n < $limit && $s[$n]) ++$n; return $n; }",
];

/** A check's parameters, when it fails, and the two numbers that its report gives. */
export type CheckDefinition = readonly [
  name: string,
  parameters: string,
  fails: string,
  got: string,
  limit: string,
];

const CHECKS: readonly CheckDefinition[] = [
  ["nonnull", "address $p", "!$p", "0", "0"],
  ["nonnull_n", "address $p, u64 $n", "!$p && $n", "0", "0"],
  ["index", "u64 $index, u64 $count", "$index >= $count", "$index", "$count"],
  [
    "span",
    "address $p, u64 $width, address $start, u64 $bytes, int $word",
    "(size)$p - (size)$start >= __weavec_difference($bytes, $width - 1) && !($word && (size)$p % $width == 0 && __weavec_room($p, $start, $bytes))",
    "(size)$p - (size)$start",
    "$bytes",
  ],
  ["len", "u64 $need, u64 $have", "$need > $have", "$need", "$have"],
  ["string", "const char *$s, u64 $have", "$s && __weavec_strnlen($s, $have) == $have", "$have + 1", "$have"],
  [
    "disjoint",
    "address $a, address $b, u64 $n",
    // The first test is implied by the rest. It keeps the usual case to one compare.
    "__builtin_expect((size)$a - (size)$b + $n < __weavec_need_sum($n, $n), 0) && ((size)$a - (size)$b < $n || (size)$b - (size)$a < $n) && $a != $b",
    "$n",
    "__weavec_distance($a, $b) + __weavec_distance($b, $a)",
  ],
  ["assert", "int $holds", "!$holds", "0", "0"],
  ["violation", "", "1", "0", "0"],
];

const MARKERS = [
  "void __weavec_guard(address, size, const char *, u64) __attribute__((__nothrow__));",
  "void __weavec_far(address, address, const char *, u64) __attribute__((__nothrow__));",
  "void __weavec_guard_frame(address, const char *, u64) __attribute__((__nothrow__));",
  "void __weavec_release(address, const char *, u64) __attribute__((__nothrow__));",
];

function checkDefinition(
  [name, parameters, fails, got, limit]: CheckDefinition,
  failure: PreludeOptions["failure"],
): string {
  const all =
    [parameters, failure === "trap" ? "" : "const char *$file, u64 $site"].filter(Boolean).join(", ") ||
    "void";
  const action =
    failure === "trap" ? "__builtin_trap()" : `__weavec_${failure}($file, $site, ${got}, ${limit})`;
  return `void __weavec_chk_${name}(${all}) { if (__builtin_expect(${fails}, 0)) ${action}; }`;
}

/** Spells out the short type names, and makes each `$name` a reserved one. */
function spelledOut(text: string): string {
  return text.replace(
    /\$\w+|\b(?:u64|i64|address|size)\b/g,
    (word) => SPELLINGS[word] ?? `__w_${word.slice(1)}`,
  );
}

export function prelude({ runtime, failure }: PreludeOptions): string {
  const attributes = failure === "stop" ? "__cold__, __nothrow__, __noreturn__" : "__cold__, __nothrow__";
  const terms = [...TERMS, ...LIBRARY_TERMS, ...(runtime ? [] : WITHOUT_RUNTIME.terms)];
  const checks = [...CHECKS, ...LIBRARY_CHECKS, ...(runtime ? [] : WITHOUT_RUNTIME.checks)];
  const lines = [
    "#pragma clang diagnostic push",
    '#pragma clang diagnostic ignored "-Weverything"',
    ...(failure === "trap"
      ? []
      : [`void __weavec_${failure}(const char *, u64, u64, u64) __attribute__((${attributes}));`]),
    ...(runtime ? [...MARKERS, ...LIBRARY_GUARDS] : WITHOUT_RUNTIME.declarations),
    ...[...terms, ...checks.map((check) => checkDefinition(check, failure))].map(
      (helper) => `${INLINE}\n${helper}`,
    ),
    "#pragma clang diagnostic pop",
  ];
  return `${spelledOut(lines.join("\n"))}\n`;
}
