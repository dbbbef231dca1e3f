/* Four threads build, print, parse and free documents, and each frees some that another made. */
#include "json.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { THREADS = 4, ROUNDS = 400, RECORDS = 200 };

static _Atomic(json_object *) handed_over;
static atomic_ulong bytes;

static json_object *make_document(int round) {
  json_object *records = json_object_new_array();
  for (int i = 0; i < RECORDS; i++) {
    char name[32];
    snprintf(name, sizeof name, "record %0*d", i % 20, round);
    json_object *record = json_object_new_object(), *values = json_object_new_array();
    for (int value = 0; value < i % 7; value++)
      json_object_array_add(values, json_object_new_int(value * round));
    json_object_object_add(record, "name", json_object_new_string(name));
    json_object_object_add(record, "values", values);
    json_object_array_add(records, record);
  }
  return records;
}

static void *work(void *unused) {
  for (int round = 0; round < ROUNDS; round++) {
    json_object *made = make_document(round);
    size_t length;
    json_object *parsed = json_tokener_parse(json_object_to_json_string_length(made, 0, &length));
    if (json_object_equal(made, parsed))
      bytes += length;
    json_object_put(made);
    json_object_put(atomic_exchange(&handed_over, parsed));
  }
  return unused;
}

int main(void) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    if (pthread_create(&threads[i], NULL, work, NULL))
      return 1;
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  printf("%lu\n", (unsigned long)bytes);
  return 0;
}
