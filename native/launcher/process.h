// The Node process's side of the launcher: what JavaScript cannot do to its own process.
#ifndef WEAVEC_LAUNCHER_PROCESS_H
#define WEAVEC_LAUNCHER_PROCESS_H

#include "protocol.h"

// adopt.c

// Restores what the launcher and Node changed, so that child processes get what the caller gave us.
void adoptCaller(void);

// worker.c

typedef struct {
  uint32_t count;
  char **values;
} Arguments;

// False if the process cannot serve as a worker.
bool startServing(void);

typedef enum { WAIT_TOOK_JOB, WAIT_NO_JOB, WAIT_BROKEN } WaitOutcome;

// On WAIT_TOOK_JOB this process has the caller's folder, environment, umask and descriptors until endJob.
WaitOutcome awaitJob(int milliseconds, Arguments *arguments);
void endJob(int status);

#endif
