int next(const int *p, unsigned i) { return p[i + 1]; }
int quarter(const char *p, unsigned n) { return p[n * 0x40000000u]; }
int ring(const int *p, unsigned _BitInt(3) n) { return p[n + (unsigned _BitInt(3))3]; }
