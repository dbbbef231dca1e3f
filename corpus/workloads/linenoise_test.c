/* Types keys into linenoise's editor through a pipe, and checks the lines that come out. */
#include "linenoise.c"
#include <fcntl.h>

static void complete(const char *typed, linenoiseCompletions *completions) {
  if (typed[0] != 'h')
    return;
  linenoiseAddCompletion(completions, "hello");
  linenoiseAddCompletion(completions, "help");
}

static int differs(const char *keys, const char *expected) {
  /* Without a terminal, the editor first asks twice where the cursor is. */
  static const char answers[] = "\33[1;1R\33[1;20R";
  int keyboard[2], screen = open("/dev/null", O_WRONLY);
  char line[64];
  if (pipe(keyboard) || dprintf(keyboard[1], "%s%s\r", answers, keys) < 0)
    return 1;
  linenoiseEdit(keyboard[0], screen, line, sizeof line, "> ");
  linenoiseHistoryAdd(line);
  if (strcmp(line, expected) == 0)
    return 0;
  fprintf(stderr, "expected '%s', got '%s'\n", expected, line);
  return 1;
}

int main(void) {
  int failures = 0;
  if (!freopen("/dev/null", "w", stdout))
    return 1;
  linenoiseSetCompletionCallback(complete);
  linenoiseHistorySetMaxLen(4);
  for (int multiLine = 0; multiLine < 2; multiLine++) {
    linenoiseSetMultiLine(multiLine);
    failures += differs("world\1hello ", "hello world");
    failures += differs("one two three\27\177", "one two");
    failures += differs("abc\2\2\24", "bac");
    failures += differs("h\t\t me", "help me");
    failures += differs("\20\20!", "bac!");
    failures +=
        differs("a line that is wider than the screen\33[D\33[D\13", "a line that is wider than the scre");
  }
  return failures || linenoiseHistorySave("history") || linenoiseHistoryLoad("history");
}
