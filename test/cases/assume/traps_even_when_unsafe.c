#include <weavec.h>
int main(int argc, char **argv) {
  WEAVEC_ASSUME(argc++ > 0);
  WEAVEC_UNSAFE { WEAVEC_ASSUME(argc != 2); } // TRAP: assert
  return 0;
}
