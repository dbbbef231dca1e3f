// Clang tries to fold the blend, and so evaluates the initialiser that holds the check.
// RUN-INPUT:
#include <immintrin.h>
#include <stdlib.h>

__attribute__((noinline, target("sse4.1"))) int blend(const __m128i *vectors) {
  const __m128i loaded = _mm_loadu_si128(vectors); // TRAP: object
  return _mm_cvtsi128_si32(_mm_blend_epi16(loaded, loaded, 0xc0));
}

int main(int argc, char **argv) {
  return blend(calloc(argc, 8));
}
