// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
// RUN-INPUT: 3
// RUN-INPUT: 4
// RUN-INPUT: 5
// RUN-INPUT: 6
// RUN-INPUT: 7
#include <setjmp.h>
#include <stdlib.h>
typedef int quad __attribute__((vector_size(16)));
volatile int four = 4;
int a[4];
inline int inlined(int i) { return a[i]; } // TRAP: index
extern int inlined(int);
static int after_jump(void) {
  jmp_buf back;
  volatile int i = 0;
  if (i > 3) return 0;
  if (setjmp(back)) return a[i]; // TRAP: index
  i = four;
  longjmp(back, 1);
}
int main(int argc, char **argv) {
  quad vector = {0};
  switch (atoi(argv[1])) {
  case 0: return ({ int i = four; a[i]; }); // TRAP: index
  case 1: return a[four] ?: 1; // TRAP: index
  case 2: { char variable[a[four] + 1]; return sizeof variable; } // TRAP: index
  case 3: { int list[] = {0, a[four]}; return list[1]; } // TRAP: index
  case 4: return _Generic(0, int: a[four]); // TRAP: index
  case 5: return vector[four]; // TRAP: index
  case 6: return inlined(four);
  case 7: return after_jump();
  }
}
