void set(__attribute__((noescape)) int *base, long index) { base[index] = 1; }
