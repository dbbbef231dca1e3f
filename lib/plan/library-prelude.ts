// The part of the prelude that calls into the C library need, in the shorthand of prelude.ts.
import { guardNames } from "../library";

const SITE = "const char *, u64";

/** The guards that yield a value, as in native/runtime/library/library.h. A thread may be cancelled in a scanf. */
export const LIBRARY_STAND_INS = [
  `size __weavec_guard_length(address, size, unsigned, ${SITE}) __attribute__((__nothrow__));`,
  `void *__weavec_begin_output(address, size, size, int, ${SITE}) __attribute__((__nothrow__));`,
  `u64 __weavec_end_output(address, address, size, u64, int, ${SITE}) __attribute__((__nothrow__));`,
  "size __weavec_kept_bytes(int, int, size) __attribute__((__nothrow__));",
  `void *__weavec_begin_fence(address, size, ${SITE}) __attribute__((__nothrow__));`,
  `u64 __weavec_end_fence(address, address, u64, ${SITE}) __attribute__((__nothrow__));`,
  ...guardNames("guard").map((name) => `void __weavec_${name}(${SITE}, ...) __attribute__((__nothrow__));`),
  ...guardNames("wrapper").map((name) => `u64 __weavec_${name}(${SITE}, ...);`),
  'extern void *const __weavec_hooks[] __attribute__((__visibility__("hidden")));',
  `int __weavec_scanf(${SITE}, unsigned, address, const char *, address, ...);`,
  `int __weavec_vscanf(${SITE}, unsigned, address, address, address);`,
  "int __weavec_was_scanned(size) __attribute__((__nothrow__));",
];

export const RUNTIME_TERMS = ["void *__weavec_hook(int $n) { return __weavec_hooks[$n]; }"];

export const LIBRARY_TERMS = [
  "u64 __weavec_precision(int $n) { return (u64)(i64)$n; }",
  "u64 __weavec_quotient(u64 $a, u64 $b) { return $a / $b; }",
  "u64 __weavec_request_size(unsigned $request) { return $request >> 30 ? $request >> 16 & 0x3fff : 0; }",
  "u64 __weavec_word(u64 $value) { return $value; }",
  "int __weavec_same(size $a, size $b) { return $a == $b; }",
  "u64 __weavec_pointee(address $p, int $bytes, int $signed) { return $p ? __weavec_field($p, $bytes, $signed) : 0; }",
  "unsigned __weavec_character(address $s, u64 $i, int $unit) { return $unit == 1 ? ((const unsigned char *)$s)[$i] : ((const unsigned *)$s)[$i]; }",
  `u64 __weavec_length(address $s, u64 $limit, int $unit) {
  u64 $n = 0;
  if ($unit == 1 && $limit == ~0ull) return __builtin_strlen((const char *)$s);
  while ($n < $limit && __weavec_character($s, $n, $unit)) ++$n;
  return $n;
}`,
];

/**
 * What only the tier without a runtime needs. The kinds of scan are those of `Scan`. Only glibc's own allocator is
 * asked for a block's usable size, since a program's replacement need not answer that.
 */
export const WITHOUT_RUNTIME = {
  declarations: [
    'void *__weavec_malloc(size) __asm__("malloc");',
    'void *__weavec_libc_malloc(size) __asm__("__libc_malloc") __attribute__((__weak__));',
    'size __weavec_usable_size(void *) __asm__("malloc_usable_size");',
  ],
  terms: [
    // As `number_ends_within` in native/runtime/library/strings.c. Beyond the object it sees zeros, which end any number.
    "unsigned __weavec_peek(address $s, u64 $i, u64 $have, int $unit) { return $i < $have ? __weavec_character($s, $i, $unit) : 0; }",
    "unsigned __weavec_digit(unsigned $c) { return $c - '0' < 10 ? $c - '0' : ($c | 32) - 'a' < 26 ? ($c | 32) - 'a' + 10 : ~0u; }",
    `u64 __weavec_number_end(address $s, u64 $have, int $unit, int $real, unsigned $base) {
  u64 $i = 0, $digits;
  unsigned $c;
  int $point = $real, $exponent = $real;
  const char *$word;
  while (($c = __weavec_peek($s, $i, $have, $unit)) == ' ' || $c - 9 < 5) ++$i;
  if ($c == '+' || $c == '-') $c = __weavec_peek($s, ++$i, $have, $unit);
  $digits = $i;
  if ($real && (($c | 32) == 'i' || ($c | 32) == 'n')) {
    for ($word = ($c | 32) == 'i' ? "infinity" : "nan"; *$word && ($c | 32) == (unsigned)*$word; ++$word) $c = __weavec_peek($s, ++$i, $have, $unit);
    if (*$word) return $i;
    if ($word[-1] == 'y') return $i - 1;
    if ($c == '(') do $c = __weavec_peek($s, ++$i, $have, $unit); while (__weavec_digit($c) < 36 || $c == '_');
    return $i;
  }
  if ($real) $base = 0;
  if ($base == 1 || $base > 36) return 0;
  if (($base == 0 || $base == 16) && $c == '0') {
    if ((__weavec_peek($s, ++$i, $have, $unit) | 32) == 'x') { ++$i; $base = 16; }
    else if (!$base && !$real) $base = 8;
  }
  if (!$base) $base = 10;
  for (;; ++$i) {
    $c = __weavec_peek($s, $i, $have, $unit);
    if (__weavec_digit($c) < $base) continue;
    if ($point && $c == '.') $point = 0;
    else if ($exponent && $i > $digits + !$point && ($c | 32) == ($base == 16 ? 112u : 101u)) {
      $point = $exponent = 0;
      $base = 10;
      $c = __weavec_peek($s, $i + 1, $have, $unit);
      if ($c == '+' || $c == '-') ++$i;
    } else return $i;
  }
}`,
    `int __weavec_overruns(address $s, u64 $have, u64 $limit, int $scan, int $unit, size $operand) {
  u64 $i, $j;
  unsigned $c, $other;
  $have /= (u64)$unit;
  if (!$s || $limit <= $have || ($scan != 2 && $have && !__weavec_character($s, $have - 1, $unit))) return 0;
  if ($scan == 7 || $scan == 8) return __weavec_number_end($s, $have, $unit, $scan == 8, (unsigned)$operand) >= $have;
  for ($i = 0; $i < $have; ++$i) {
    $c = __weavec_character($s, $i, $unit);
    if (!$c && $scan != 2) return 0;
    if (($scan == 1 || $scan == 2) && $c == ($unit == 1 ? (unsigned char)$operand : (unsigned)$operand)) return 0;
    if ($scan == 3 || $scan == 4) {
      for ($j = 0; ($other = __weavec_character((address)$operand, $j, $unit)) && $other != $c;) ++$j;
      if (!$other == ($scan == 3)) return 0;
    } else if ($scan >= 9) {
      $other = __weavec_character((address)$operand, $i, $unit);
      if ($c != $other && ($scan == 9 || ($c | 32) != ($other | 32) || ($c | 32) - 'a' > 25)) return 0;
    }
  }
  return 1;
}`,
    "u64 __weavec_usable(void *$p) { return !$p ? 0 : __weavec_malloc == __weavec_libc_malloc ? __weavec_usable_size($p) : ~0ull; }",
    `void *__weavec_zero(int $applies, void *$p, u64 $from, u64 $bytes) {
  char *$all = (char *)$p;
  u64 $end;
  if (!$applies || !$p) return $p;
  if ($from < $bytes) __builtin_memset($all + $from, 0, (size)($bytes - $from));
  __asm__("" : "+r"($all));
  $end = __weavec_usable($all);
  if ($end != ~0ull && $end > $bytes) __builtin_memset($all + $bytes, 0, (size)($end - $bytes));
  return $p;
}`,
    "void *__weavec_zero_after_string(int $applies, char *$s) { u64 $n = $applies && $s ? __builtin_strlen($s) + 1 : 0; return __weavec_zero($applies, $s, $n, $n); }",
    "int __weavec_zero_slot(int $applies, int $error, void **$slot, u64 $bytes) { if ($applies && !$error) __weavec_zero(1, *$slot, 0, $bytes); return $error; }",
  ],
};
