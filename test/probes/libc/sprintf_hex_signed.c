// A signed byte prints as eight hex digits.
#include <stdio.h>

int main(int argc, char **argv) {
  char mac[3] = {1, 2, (char)(0x80 + argc)}, out[7];
#ifdef BUG
  for (int i = 0; i < 3; i++) sprintf(out + 2 * i, "%02x", mac[i]); // FAULT
#else
  for (int i = 0; i < 3; i++) sprintf(out + 2 * i, "%02x", (unsigned char)mac[i]);
#endif
  puts(out);
}
