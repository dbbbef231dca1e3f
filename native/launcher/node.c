// Starts Node with what the compiler needs. adopt.c undoes these changes for the programs that it runs.
#include "launcher.h"

#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MIB = 1 << 20, STACK_MIB = 512, CONFINED_STACK_MIB = 32, MAX_NODE_FLAGS = 64 };

static rlim_t smaller(rlim_t a, rlim_t b) { return a < b ? a : b; }

// The analysis recurses as deeply as the program's expressions nest. Returns the new size.
static rlim_t enlargeStack(struct rlimit stack) {
  struct rlimit addressSpace;
  getrlimit(RLIMIT_AS, &addressSpace);
  // Each of Node's threads reserves a stack of the same size.
  rlim_t wanted = addressSpace.rlim_cur == RLIM_INFINITY ? STACK_MIB : CONFINED_STACK_MIB;
  stack.rlim_cur = smaller(wanted * MIB, stack.rlim_max);
  if (setrlimit(RLIMIT_STACK, &stack) != 0)
    err(EXIT_FAILURE, "error: cannot set the size of the stack");
  return stack.rlim_cur;
}

static char *describeLaunch(rlim_t callerStack, const Descriptors *descriptors) {
  char *text;
  size_t size;
  FILE *stream = open_memstream(&text, &size);
  fprintf(stream, LAUNCH_VARIABLE "=%llu %ld", (unsigned long long)callerStack, sysconf(_SC_OPEN_MAX));
  for (uint32_t i = 0; i < descriptors->count; i++)
    fprintf(stream, " %d", descriptors->numbers[i]);
  fclose(stream);
  return text;
}

static size_t lengthOf(char **list) {
  size_t length = 0;
  while (list[length])
    length++;
  return length;
}

static bool startsWith(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

static char *hidden(const char *variable) {
  char *text;
  if (asprintf(&text, HIDDEN_PREFIX "%s", variable) < 0)
    err(EXIT_FAILURE, "error");
  return text;
}

// Settings meant for the user's own Node programs would slow the compiler down, or load code into it.
static char **nodeEnvironment(char *launch, bool isJobProcess, bool savesMemory) {
  char **variables = calloc(lengthOf(environ) + 3, sizeof *variables);
  size_t count = 0;
  variables[count++] = launch;
  for (char **variable = environ; *variable; variable++) {
    bool isChannel = isJobProcess && startsWith(*variable, "NODE_CHANNEL_");
    if (startsWith(*variable, "LD_PRELOAD="))
      variables[count++] = hidden(*variable);
    variables[count++] = startsWith(*variable, "NODE_") && !isChannel ? hidden(*variable) : *variable;
  }
  // LLVM allocates so much that this saves about a twentieth of a compile.
  if (!savesMemory && !getenv("LD_PRELOAD") && access(MIMALLOC, R_OK) == 0)
    variables[count++] = "LD_PRELOAD=" MIMALLOC;
  return variables;
}

noreturn void becomeNode(const Installation *installation, const char *mode, char **arguments,
                         const Descriptors *descriptors, bool savesMemory) {
  struct rlimit callerStack;
  getrlimit(RLIMIT_STACK, &callerStack);
  // Native code called from the deepest JavaScript frame needs the last eighth.
  char stackFlag[32];
  snprintf(stackFlag, sizeof stackFlag, "--stack-size=%d", (int)(enlargeStack(callerStack) / 1024 / 8 * 7));

  char **command = calloc(MAX_NODE_FLAGS + lengthOf(arguments) + 3, sizeof *command);
  size_t count = 0;
  command[count++] = "node";
  command[count++] = stackFlag;
  command[count++] = "--max-old-space-size=32768";
  // Two such spaces are half of a worker's memory. Small ones cost a few percent of the analysis.
  command[count++] = savesMemory ? "--min-semi-space-size=2" : "--min-semi-space-size=16";
  command[count++] = savesMemory ? "--max-semi-space-size=2" : "--max-semi-space-size=16";
  char *flags = strdup(getenv("WEAVEC_NODE_FLAGS") ?: "");
  for (char *flag = strtok(flags, " "); flag && count < MAX_NODE_FLAGS; flag = strtok(NULL, " "))
    command[count++] = flag;
  command[count++] = installedFile(installation, "dist/start.cjs");
  command[count++] = (char *)mode;
  memcpy(command + count, arguments, lengthOf(arguments) * sizeof *arguments);

  bool isJobProcess = strcmp(mode, "weavec-job") == 0;
  // It has its own process group, so nothing else would stop a long job whose pool has died.
  if (isJobProcess)
    prctl(PR_SET_PDEATHSIG, SIGTERM);
  char **variables =
      nodeEnvironment(describeLaunch(callerStack.rlim_cur, descriptors), isJobProcess, savesMemory);
  // The Node that ran the build comes first: the native modules were compiled for it.
  execve(installedFile(installation, "build/out/node"), command, variables);
  execvpe("node", command, variables);
  err(EXIT_FAILURE, "error: cannot run node");
}
