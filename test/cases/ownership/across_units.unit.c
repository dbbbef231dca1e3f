#include <stdlib.h>

void inspect(char *text) { free(text); }
void consume(char *text) { free(text); }
