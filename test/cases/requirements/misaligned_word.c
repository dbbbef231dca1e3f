// Only an aligned load may run past the end, so its first byte does not answer for any other.
// CLEAN
// FLAGS: -fno-weavec-runtime
typedef long unaligned __attribute__((aligned(1)));

static long word_after(char *bytes) { return *(unaligned *)(bytes + 1); } // UNRESOLVED: spatial:unknown-extent

long first_word(char *bytes) { return word_after(bytes); }
