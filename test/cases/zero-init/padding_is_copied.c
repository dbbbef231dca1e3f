// Zeroing a local must not change which of its bytes a copy keeps.
// CLEAN
#include <string.h>

#define KEEPS(...)                                                                                  \
  ({                                                                                                \
    __VA_ARGS__ through;                                                                            \
    char back[sizeof through];                                                                      \
    memcpy(&through, bytes, sizeof through);                                                        \
    memcpy(back, &through, sizeof back);                                                            \
    memcmp(back, bytes, sizeof back) == 0;                                                          \
  })

static const char bytes[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

int main(void) {
  return !(KEEPS(long double) && KEEPS(_Complex long double) && KEEPS(struct { char c; long double x; }) &&
           KEEPS(_BitInt(65)) && KEEPS(float __attribute__((ext_vector_type(3)))));
}
