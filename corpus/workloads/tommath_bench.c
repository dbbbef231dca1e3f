/* Modular powers, a large factorial, square roots and decimal digits. Prints one checksum. */
#include "tommath.h"
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 40, MODULUS_BITS = 2048, FACTORS = 3000 };

static void must(mp_err error) {
  if (error != MP_OKAY)
    abort();
}

static unsigned mix(unsigned sum, const mp_int *value) {
  static char digits[16384];
  must(mp_to_radix(value, digits, sizeof digits, NULL, 10));
  for (const char *digit = digits; *digit; digit++)
    sum = sum * 31 + *digit;
  return sum;
}

int main(void) {
  mp_int modulus, power, product, root;
  must(mp_init_multi(&modulus, &power, &product, &root, NULL));
  unsigned sum = 0;
  for (int round = 0; round < ROUNDS; round++) {
    mp_set(&product, round + 1);
    for (int factor = 2; factor <= FACTORS; factor++)
      must(mp_mul_d(&product, factor, &product));
    must(mp_sqrt(&product, &root));
    sum = mix(sum, &root);

    must(mp_mod_2d(&root, MODULUS_BITS, &modulus));
    must(mp_add_d(&modulus, mp_iseven(&modulus), &modulus));
    must(mp_mod(&product, &modulus, &power));
    for (int i = 0; i < 3; i++)
      must(mp_exptmod(&power, &modulus, &modulus, &power));
    must(mp_gcd(&power, &root, &root));
    sum = mix(mix(sum, &power), &root);
  }
  printf("%08x\n", sum);
  return 0;
}
