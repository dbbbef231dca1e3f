// A unit's only literal has a gap in front too.
// ALLOW: out-of-bounds
__attribute__((noinline)) int previous(const char *text) { return text[-1]; } // TRAP: object

int main(void) {
  const char *volatile text = "ab";
  return previous(text);
}
