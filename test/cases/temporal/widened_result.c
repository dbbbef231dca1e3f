// A 32-bit number never looks like an error code at the top of `size_t`. A 64-bit one may.
#include <stdlib.h>

struct stream {
  unsigned stage;
  size_t status;
};

static int is_error(size_t code) { return code > (size_t)-20; }

static size_t close_with_stage(struct stream *stream) {
  size_t result = stream->stage;
  free(stream);
  return result;
}

static size_t close_with_status(struct stream *stream) {
  size_t result = stream->status;
  free(stream);
  return result;
}

void narrow(struct stream *stream) {
  if (!is_error(close_with_stage(stream)))
    stream = NULL;
  free(stream);
}

void wide(struct stream *stream) {
  if (!is_error(close_with_status(stream)))
    stream = NULL;
  free(stream); // BUG: double-free
}
