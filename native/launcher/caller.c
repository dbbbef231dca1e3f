// What a process inherits from its caller. A job carries the folder, the environment, the umask and the
// descriptors. The rest cannot be changed back and forth, so callers that differ in it get separate pools.
#include "launcher.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

bool listDescriptors(Descriptors *descriptors) {
  *descriptors = (Descriptors){0};
  DIR *folder = opendir("/proc/self/fd");
  if (!folder)
    return false;
  struct dirent *entry;
  while (descriptors->count < MAX_DESCRIPTORS && (entry = readdir(folder)))
    if (entry->d_name[0] != '.' && atoi(entry->d_name) != dirfd(folder))
      descriptors->numbers[descriptors->count++] = atoi(entry->d_name);
  closedir(folder);
  return descriptors->count < MAX_DESCRIPTORS;
}

// FNV-1a.
static void digest(uint64_t *hash, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    *hash = (*hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
}

static void digestText(uint64_t *hash, const char *text) { digest(hash, text, strlen(text) + 1); }

static void digestFile(uint64_t *hash, const char *path, bool withVersion) {
  struct stat file = {0};
  stat(path, &file);
  uint64_t facts[] = {file.st_dev, file.st_ino, file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
  digest(hash, facts, withVersion ? sizeof facts : 2 * sizeof facts[0]);
}

static bool readText(const char *path, char *text, size_t capacity) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return false;
  ssize_t size = read(file, text, capacity - 1);
  close(file);
  text[size < 0 ? 0 : size] = '\0';
  return size > 0 && (size_t)size < capacity - 1;
}

static void digestBuild(uint64_t *hash, const Installation *installation) {
  static const char *const parts[] = {"dist/compiler.cjs", "build/out/weavec.node", "build/out/process.node",
                                      "build/out/node", "build/out/libclang-cpp"};
  digestText(hash, installation->root);
  for (size_t i = 0; i < COUNT(parts); i++)
    digestFile(hash, installedFile(installation, parts[i]), true);
}

static void digestFileSystemView(uint64_t *hash) {
  static const char *const views[] = {"/", "/proc/self/ns/mnt", "/proc/self/ns/user", "/proc/self/ns/pid",
                                      "/proc/self/ns/net"};
  for (size_t i = 0; i < COUNT(views); i++)
    digestFile(hash, views[i], false);
}

#define NO_NEW_PRIVILEGES "\nNoNewPrivs:\t1"

// Giving up new privileges is the first step into a sandbox, whose rules cannot be read. In a container that
// gave them up as a whole, it says nothing.
static bool mayBeSandboxed(const char *ownStatus) {
  char first[8192];
  return strstr(ownStatus, NO_NEW_PRIVILEGES) &&
         !(readText("/proc/1/status", first, sizeof first) && strstr(first, NO_NEW_PRIVILEGES));
}

static bool digestPrivileges(uint64_t *hash) {
  static const char *const fields[] = {"\nUid:",    "\nGid:",     "\nGroups:",          "\nCapEff:",
                                       "\nCapBnd:", "\nSeccomp:", "\nSeccomp_filters:", "\nCpus_allowed:"};
  char text[8192];
  if (!readText("/proc/self/status", text, sizeof text))
    return false;
  // A tracer waits for every descendant and must see the compiler's files.
  if (!strstr(text, "\nTracerPid:\t0\n") || mayBeSandboxed(text))
    return false;
  for (size_t i = 0; i < COUNT(fields); i++) {
    const char *line = strstr(text, fields[i]);
    if (line)
      digest(hash, line, 1 + strcspn(line + 1, "\n"));
  }
  if (readText("/proc/self/cgroup", text, sizeof text))
    digestText(hash, text);
  if (readText("/proc/self/attr/current", text, sizeof text))
    digestText(hash, text);
  return true;
}

static bool digestLimits(uint64_t *hash) {
  struct rlimit limits[RLIM_NLIMITS] = {0};
  for (int resource = 0; resource < RLIM_NLIMITS; resource++)
    getrlimit(resource, &limits[resource]);
  digest(hash, limits, sizeof limits);
  int priority = getpriority(PRIO_PROCESS, 0);
  digest(hash, &priority, sizeof priority);
  // In a worker, earlier jobs would count against the limits on time and memory.
  return limits[RLIMIT_CPU].rlim_cur == RLIM_INFINITY && limits[RLIMIT_AS].rlim_cur == RLIM_INFINITY &&
         limits[RLIMIT_DATA].rlim_cur == RLIM_INFINITY &&
         limits[RLIMIT_NOFILE].rlim_cur >= 4 * RESERVED_DESCRIPTORS;
}

static bool digestStartUpVariables(uint64_t *hash) {
  static const char *const names[] = {"LD_LIBRARY_PATH", "WEAVEC_LLVM_PREFIX", "TZ"};
  for (size_t i = 0; i < COUNT(names); i++)
    digestText(hash, getenv(names[i]) ?: "\1");
  // Preloaded libraries, such as fakeroot's, keep state that belongs to one build.
  return !*(getenv("LD_PRELOAD") ?: "") && !*(getenv("LD_AUDIT") ?: "");
}

bool identifyPool(const Installation *installation, uint64_t *identity) {
  *identity = 0xcbf29ce484222325;
  digestBuild(identity, installation);
  digestFileSystemView(identity);
  return digestPrivileges(identity) && digestLimits(identity) && digestStartUpVariables(identity);
}
