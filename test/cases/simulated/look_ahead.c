// A parser keeps the token that it has peeked at, after an error has freed it.
// TOOL
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct token { unsigned is_number : 1; int sign : 3; char *text; };
struct parser { const char *rest; struct token *ahead; char error[64]; };

static struct token *peek(struct parser *parser) {
  if (parser->ahead) return parser->ahead;
  while (isspace((unsigned char)*parser->rest)) parser->rest++;
  const char *end = parser->rest;
  while (isalnum((unsigned char)*end)) end++;
  if (end == parser->rest) return NULL;
  struct token *token = malloc(sizeof *token);
  if (!token) abort();
  token->sign = -1;
  token->is_number = isdigit((unsigned char)*parser->rest) != 0;
  token->text = strndup(parser->rest, end - parser->rest);
  if (!token->text) abort();
  parser->rest += end - parser->rest;
  return parser->ahead = token;
}

static void discard(struct token *token) {
  if (token) free(token->text); // BUG: use-after-free possible
  free(token);
}

static void fail(struct parser *parser, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(parser->error, sizeof parser->error, format, arguments);
  va_end(arguments);
}

static long sum(struct parser *parser) {
  long total = 0;
  for (struct token *token; (token = peek(parser)); discard(token)) {
    if (!token->is_number || token->sign > 0) {
      fail(parser, "'%s' is no number", token->text);
      discard(token);
      break;
    }
    total += strtol(token->text, NULL, 10);
    parser->ahead = NULL;
  }
  return total;
}

int main(void) {
  static const char *const lines[] = {"1 2 3", "40 2", "7 seven"};
  for (int i = 0; i < 3; i++) {
    struct parser parser = {lines[i]};
    long total = sum(&parser);
    printf("%ld %s\n", total, parser.error);
    discard(parser.ahead);
  }
}
