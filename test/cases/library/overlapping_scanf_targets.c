// A later conversion stores over part of what an earlier one stored.
// CLEAN
#include <stdio.h>

int main(void) {
  char word[8] = "";
  sscanf("abc x, and more than the word holds", "%s %c", word, word + 1);
  puts(word);
  sscanf("abc xyz and more than the word holds", "%s %3c", word + 2, word);
  puts(word);
  return 0;
}
