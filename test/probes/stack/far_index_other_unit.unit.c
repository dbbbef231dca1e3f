
void set_slot(int *slots, int id, int v) {
  slots[id] = v; // FAULT
}
