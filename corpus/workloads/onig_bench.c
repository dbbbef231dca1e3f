/* Splits each line of C source into tokens as an editor's highlighter does: the rule that matches first wins. Prints one checksum. */
#include "oniguruma.h"
#include <stdio.h>
#include <string.h>

static const char *const RULES[] = {
    "/\\*.*?(?:\\*/|$)|//.*",
    "^\\s*#\\s*(?<directive>\\w+)",
    "(?<quote>[\"'])(?:\\\\.|(?!\\k<quote>).)*\\k<quote>",
    "\\b(?:if|else|for|while|do|switch|case|default|break|continue|return|goto|sizeof)\\b",
    "\\b(?:void|char|short|int|long|unsigned|const|static|extern|struct|enum|\\w+_t)\\b",
    "(?i)\\b(?:0x\\h+|\\d+(?:\\.\\d*)?)[ul]*\\b",
    "\\b\\p{Upper}[\\p{Upper}\\d_]+\\b",
    "\\b[[:alpha:]_]\\w*+(?=\\s*\\()",
    "(?<=\\.|->)\\w+",
    "[-+*/%&|^<>=!]=|&&|\\|\\||<<|>>",
};
enum { COUNT = sizeof RULES / sizeof *RULES };

int main(void) {
  OnigEncoding encoding = ONIG_ENCODING_UTF8;
  onig_initialize(&encoding, 1);
  regex_t *rules[COUNT];
  OnigRegion *found[COUNT];
  for (int i = 0; i < COUNT; i++) {
    const UChar *rule = (const UChar *)RULES[i];
    if (onig_new(&rules[i], rule, rule + strlen(RULES[i]), ONIG_OPTION_NONE, encoding, ONIG_SYNTAX_DEFAULT, NULL))
      return 1;
    found[i] = onig_region_new();
  }
  unsigned sum = 0;
  char line[1024];
  while (fgets(line, sizeof line, stdin)) {
    const UChar *text = (const UChar *)line, *end = text + strlen(line);
    int starts[COUNT];
    for (int from = 0;;) {
      int first = -1;
      for (int i = 0; i < COUNT; i++) {
        /* A rule's last match serves until the tokens have passed it. */
        if (from == 0 || (starts[i] >= 0 && starts[i] < from))
          starts[i] = onig_search(rules[i], text, end, text + from, end, found[i], ONIG_OPTION_NONE);
        if (starts[i] >= 0 && (first < 0 || starts[i] < starts[first]))
          first = i;
      }
      if (first < 0)
        break;
      from = found[first]->end[0];
      sum = (sum * 31 + first) * 31 + from;
    }
  }
  printf("%08x\n", sum);
  return 0;
}
