// A local's address that is kept only to be compared with the same local's marks a depth of the stack.
struct task {
  int *depth;
};

int switch_task(struct task *task) {
  int here;
  if (!task->depth) {
    task->depth = &here;
    return 1;
  }
  return task->depth == &here;
}

int read_through(struct task *task) {
  int here = 0;
  if (!task->depth) {
    task->depth = &here; // BUG: lifetime-too-short possible
    return 1;
  }
  return task->depth == &here ? 0 : *task->depth;
}
