#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weavec.h>

struct node {
  struct node *next;
  int slots[4];
  int value;
  unsigned flag : 1;
};

int table[8], grid[3][5];
char text[8];
int number(void), *pointer(void);
