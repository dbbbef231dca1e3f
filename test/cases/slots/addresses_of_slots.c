// However a slot's address is taken, a cursor that is stored by one way to it is seen by the other.
// FLAGS: -fno-weavec-runtime
static int ints[4], *first = ints, *second = ints;
void store_chosen(int which) { *(which ? &first : &second) = ints + 4; }
int chosen(void) { return *second; } // NOT-PROVEN: spatial

static long longs[4], *given = longs;
static long **place_of_given(void) { return &given; }
void store_returned(void) { *place_of_given() = longs + 4; }
long returned(void) { return *given; } // NOT-PROVEN: spatial

static short shorts[4], *direct = shorts;
void store_direct(void) { *&direct = shorts + 4; }
short dereferenced(void) { return *direct; } // NOT-PROVEN: spatial

static float floats[4], *table[2] = {floats, floats};
static void put(float **place) { *place = floats + 4; }
void store_element(void) { put(&table[1]); }
float element(void) {
  float *cursor = table[1];
  return *cursor; // NOT-PROVEN: spatial
}

static double doubles[4], *named = doubles;
static double get(double **place) {
  double *cursor = *place;
  return *cursor; // NOT-PROVEN: spatial
}
double through_address(void) {
  named = doubles + 4;
  return get(&named); // BUG: out-of-bounds
}

static int *untouched = ints;
int plain(void) { return *untouched; } // PROVEN: spatial
