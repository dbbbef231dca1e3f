// Scans of strings with SSE2. See ../arch.h.
#ifndef WEAVEC_X86_64_SCANS_H
#define WEAVEC_X86_64_SCANS_H

#include <emmintrin.h>

static inline __m128i block_at(const char *start) { return _mm_loadu_si128((const __m128i_u *)start); }

static inline __m128i equal_in_block(const char *start, uint8_t value) {
  return _mm_cmpeq_epi8(block_at(start), _mm_set1_epi8(value));
}

static inline unsigned arch_match_block(const char *start, uint8_t value) {
  return _mm_movemask_epi8(equal_in_block(start, value));
}

static inline bool arch_blocks_hold(const char *start, size_t count, uint8_t value) {
  __m128i any = equal_in_block(start, value);
  for (size_t index = 1; index < count; index++)
    any |= equal_in_block(start + 16 * index, value);
  return _mm_movemask_epi8(any) != 0;
}

static inline unsigned arch_match_comparison_ends(const char *first, const char *second) {
  __m128i kept = _mm_min_epu8(block_at(first), _mm_cmpeq_epi8(block_at(first), block_at(second)));
  return _mm_movemask_epi8(_mm_cmpeq_epi8(kept, _mm_setzero_si128()));
}

#endif
