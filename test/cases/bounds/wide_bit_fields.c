// A store to a bit-field can change bytes more than sixteen past its start.
// RUN-INPUT:
// RUN-INPUT: packed
int table[4];

int wide(int value) {
  union {
    _BitInt(256) bits : 200;
    unsigned char bytes[32];
  } both = {0};
  both.bytes[20] = 0;
  both.bits = (_BitInt(256))value << 160;
  return table[both.bytes[20]]; // TRAP: index
}

int packed(int value) {
  union {
    struct __attribute__((packed)) {
      char flags : 4;
      __int128 bits : 128;
    };
    unsigned char bytes[32];
  } both = {0};
  both.bytes[16] = 0;
  both.bits = (__int128)value << 124;
  return table[both.bytes[16]]; // TRAP: index
}

int main(int argc, char **argv) { return argc > 1 ? packed(argc + 2) : wide(argc + 3); }
