/* Streams an XML file through the parser several times, with and without namespaces. Prints one checksum. */
#include "expat.h"
#include <stdio.h>
#include <string.h>

enum { PASSES = 10, CHUNK = 65536 };

static void mix(void *sum, size_t value) { *(unsigned *)sum = *(unsigned *)sum * 31 + value; }

static void onStart(void *sum, const char *name, const char **attributes) {
  mix(sum, strlen(name));
  for (; *attributes; attributes += 2)
    mix(sum, attributes[1][0]);
}

static void onEnd(void *sum, const char *name) { mix(sum, name[0]); }

static void onText(void *sum, const char *text, int length) { mix(sum, length ? length + text[0] : 0); }

int main(void) {
  unsigned sum = 0;
  for (int pass = 0; pass < PASSES; pass++) {
    XML_Parser parser = pass % 2 ? XML_ParserCreateNS(NULL, '|') : XML_ParserCreate(NULL);
    XML_SetHashSalt(parser, 1);
    XML_SetUserData(parser, &sum);
    XML_SetElementHandler(parser, onStart, onEnd);
    XML_SetCharacterDataHandler(parser, onText);
    rewind(stdin);
    while (!feof(stdin)) {
      int size = fread(XML_GetBuffer(parser, CHUNK), 1, CHUNK, stdin);
      if (ferror(stdin) || XML_ParseBuffer(parser, size, feof(stdin)) != XML_STATUS_OK)
        return 1;
    }
    XML_ParserFree(parser);
  }
  printf("%08x\n", sum);
  return 0;
}
