// Builds a message without libc, so that it can be written from a signal handler or before relocation.
#ifndef WEAVEC_MESSAGE_H
#define WEAVEC_MESSAGE_H

#include "abi.h"

#include <stdbool.h>

// Small enough for a signal stack. A longer message is written in pieces.
struct message {
  size_t length;
  char text[512];
};

// Appends `format`, where %s is a string, %u and %d are 64-bit numbers, %p is an address, and %b is a 64-bit
// count with the word "byte" or "bytes".
void __weavec_say(struct message *message, const char *format, ...);
// Writes the message to standard error.
void __weavec_send(struct message *message);

// Starts a failure's report with its first line. Returns false for a site that was already reported.
bool __weavec_begin_failure(struct message *message, enum weavec_template kind, const char *file,
                            uint64_t site);
// Sends the report, then traps unless the site may go on.
void __weavec_end_failure(struct message *message, uint64_t site);

#endif
