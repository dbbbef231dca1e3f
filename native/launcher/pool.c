// A pool is a row of numbered sockets. A launcher locks the lowest free slot for the length of its job and
// starts a worker there if none answers, so the pool is as large as the jobs that run at once, and the first
// workers stay the warmest. The kernel drops the lock however the launcher ends.
#include "launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

static bool findPrivateFolder(char *path, size_t capacity) {
  const char *chosen = getenv("WEAVEC_WORKER_DIR");
  const char *runtime = getenv("XDG_RUNTIME_DIR");
  // Not TMPDIR: builds that point it at a fresh folder for every step would never find a warm worker.
  const char *parent = runtime && access(runtime, W_OK) == 0 ? runtime : "/tmp";
  size_t length = chosen && *chosen ? snprintf(path, capacity, "%s", chosen)
                                    : snprintf(path, capacity, "%s/weavec-%u", parent, geteuid());
  if (length >= capacity || path[0] != '/')
    return false;
  struct stat folder;
  mkdir(path, S_IRWXU);
  return lstat(path, &folder) == 0 && S_ISDIR(folder.st_mode) && folder.st_uid == geteuid() &&
         (folder.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

bool claimSlot(uint64_t identity, Slot *slot) {
  char folder[sizeof slot->socketPath - sizeof "/0123456789abcdef-255"], lockPath[sizeof slot->socketPath];
  if (!findPrivateFolder(folder, sizeof folder))
    return false;
  snprintf(lockPath, sizeof lockPath, "%s/slots", folder);
  slot->lock = open(lockPath, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (slot->lock < 0)
    return false;
  // Every pool locks bytes of one empty file, so that old builds leave nothing behind.
  slot->firstByte = identity >> 2;
  awaitTurn(slot);
  for (slot->index = 0; slot->index < MAX_SLOTS; slot->index++) {
    struct flock byte = {.l_type = F_WRLCK, .l_start = slot->firstByte + slot->index, .l_len = 1};
    if (fcntl(slot->lock, F_SETLK, &byte) == 0) {
      snprintf(slot->socketPath, sizeof slot->socketPath, "%s/%016" PRIx64 "-%d", folder, identity,
               slot->index);
      return true;
    }
  }
  close(slot->lock);
  return false;
}

static struct sockaddr_un addressOf(const Slot *slot) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  strcpy(address.sun_path, slot->socketPath);
  return address;
}

int connectToWorker(const Slot *slot) {
  struct sockaddr_un address = addressOf(slot);
  int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connect(connection, (struct sockaddr *)&address, sizeof address) == 0 && isPeerSameUser(connection))
    return connection;
  close(connection);
  return -1;
}

// Keeps nothing of the build that happened to start it: no pipe, folder, terminal or process group.
static noreturn void becomeWorker(const Installation *installation, const Slot *slot, int listener) {
  setsid();
  continueOnActivity(listener);
  Descriptors inherited;
  if (!listDescriptors(&inherited) || chdir("/") != 0 || dup2(listener, LISTENER_DESCRIPTOR) < 0)
    _exit(EXIT_FAILURE);
  fcntl(LISTENER_DESCRIPTOR, F_SETFD, 0);
  for (uint32_t i = 0; i < inherited.count; i++)
    if (inherited.numbers[i] != LISTENER_DESCRIPTOR)
      close(inherited.numbers[i]);
  int nothing = open("/dev/null", O_RDWR);
  for (int number = 1; number < RESERVED_DESCRIPTORS; number++)
    dup2(nothing, number);
  // A serial build has one worker, and only a parallel one has a reason to trade time for memory.
  bool savesMemory = slot->index > 0;
  char *arguments[] = {(char *)slot->socketPath, savesMemory ? "saves-memory" : NULL, NULL};
  becomeNode(installation, "worker", arguments, &(Descriptors){0}, savesMemory);
}

int startWorker(const Installation *installation, const Slot *slot) {
  // The socket listens before Node starts, so the job simply waits in it.
  struct sockaddr_un address = addressOf(slot);
  int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  unlink(slot->socketPath);
  int connection = -1;
  if (bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
      chmod(slot->socketPath, S_IRUSR | S_IWUSR) == 0 && listen(listener, SOMAXCONN) == 0) {
    // Forking twice keeps the worker from being a child of whatever this process goes on to run.
    pid_t child = fork();
    if (child == 0 && fork() == 0)
      becomeWorker(installation, slot, listener);
    if (child == 0)
      _exit(EXIT_SUCCESS);
    if (child > 0) {
      TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
      connection = connectToWorker(slot);
    }
  }
  close(listener);
  return connection;
}
