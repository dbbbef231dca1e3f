// In each function the first test sends away the only callers that would reach the bad access.
// CLEAN
#include <stdlib.h>

// As a build without its optional history library has it.
#define history() ((const char **)0)

int first_letter(int kind) {
  const char **entries = 0, *text;
  switch (kind) {
  case 0:
    text = "plain";
    break;
  case 1:
    entries = history();
    if (!entries)
      return 0;
    text = entries[0];
    break;
  default:
    text = "other";
  }
  switch (kind) {
  case 1:
    return *entries[1];
  }
  return *text;
}

int wide_field(int wide, int supported) {
  int fields[2] = {1, 2};
  if (wide && sizeof fields < 16)
    return supported;
  if (wide && supported)
    return fields[3];
  return fields[1];
}

int main(int argc, char **argv) { return first_letter(argc) + wide_field(argc, 0); }
