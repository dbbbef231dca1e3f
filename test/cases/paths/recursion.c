// What recursive functions release, at any depth.
// TOOL
// FLAGS: -Wno-weavec-leak
#include <stdlib.h>

struct tree {
  struct tree *left, *right;
  int value;
};
static void free_tree(struct tree *tree) {
  if (!tree) return;
  free_tree(tree->left);
  free_tree(tree->right);
  free(tree);
}
int far_down(struct tree *tree) {
  struct tree *leaf = tree->left->right->left->right->left;
  free_tree(tree);
  return leaf->value; // BUG: use-after-free possible
}
int cut_off_first(struct tree *tree) {
  struct tree *kept = tree->left->right;
  tree->left->right = NULL;
  free_tree(tree);
  return kept->value;
}

static void pong(char *text, int rounds);
static void ping(char *text, int rounds) {
  if (rounds <= 0)
    free(text);
  else
    pong(text, rounds - 1);
}
static void pong(char *text, int rounds) { ping(text, rounds - 1); }
int freed_by_the_last_call(char *text) {
  pong(text, 100);
  return *text; // BUG: use-after-free
}

static void odd(char *text, int count);
static void even(char *text, int count) {
  if (count > 0) odd(text, count - 1);
}
static void odd(char *text, int count) {
  if (count == 0)
    free(text);
  else
    even(text, count - 1);
}
int not_always_freed(char *text) {
  even(text, 4);
  return *text;
}
