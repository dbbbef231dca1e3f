// CLEAN
// FLAGS: -std=c23
int pair[2];
unsigned _BitInt(3) few;

__attribute__((noinline)) int chosen(bool *flag) { return pair[__builtin_nontemporal_load(flag)]; }

int main(int argc, char **argv) { return chosen(&(bool){argc}); }
