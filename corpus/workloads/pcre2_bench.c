/* Finds every match of several patterns in each line of its input, without the JIT. Prints one checksum. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include "pcre2.h"
#include <stdio.h>
#include <string.h>

static const char *const PATTERNS[] = {
    "\\[(\\w+)\\]\\(([^)]*)\\)",  "(\\*{1,2})(.+?)\\1",       "<(\\w+)>.*?</\\1>",
    "(?i)\\b(?:the|tea|ate)\\w*", "\\b(\\w)\\w*\\s+\\1\\w*",  "^(?:#+|>|\\s*-) (.*)\\.$",
    "[a-z]+(?<![aeiou])s\\b",     "(?:[aeiou][^aeiou ]){3,}",
};
enum { COUNT = sizeof PATTERNS / sizeof *PATTERNS };

int main(void) {
  pcre2_code *compiled[COUNT];
  for (int i = 0; i < COUNT; i++) {
    int error;
    PCRE2_SIZE offset;
    compiled[i] = pcre2_compile((PCRE2_SPTR)PATTERNS[i], PCRE2_ZERO_TERMINATED, 0, &error, &offset, NULL);
    if (!compiled[i])
      return 1;
  }
  pcre2_match_data *match = pcre2_match_data_create(4, NULL);
  PCRE2_SIZE *span = pcre2_get_ovector_pointer(match);
  unsigned sum = 0;
  char line[1024];
  while (fgets(line, sizeof line, stdin)) {
    size_t length = strlen(line);
    for (int i = 0; i < COUNT; i++)
      for (size_t from = 0; pcre2_match(compiled[i], (PCRE2_SPTR)line, length, from, 0, match, NULL) > 0;) {
        sum = sum * 31 + span[0];
        from = span[1];
      }
  }
  printf("%08x\n", sum);
  return 0;
}
