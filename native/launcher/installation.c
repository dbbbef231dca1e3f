#include "launcher.h"

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Cuts the last part off a path and returns it.
static const char *popName(char *path) {
  char *slash = strrchr(path, '/');
  if (!slash)
    errx(EXIT_FAILURE, "error: this command was moved out of its package; link to it instead");
  *slash = '\0';
  return slash + 1;
}

Installation findInstallation(void) {
  Installation installation = {0};
  if (readlink("/proc/self/exe", installation.root, sizeof installation.root - 1) < 0)
    err(EXIT_FAILURE, "error: cannot read /proc/self/exe");
  installation.command = strdup(popName(installation.root));
  // An installed package has launchers in bin/, a checkout only in build/out/.
  if (strcmp(popName(installation.root), "bin") != 0)
    popName(installation.root);
  return installation;
}

char *installedFile(const Installation *installation, const char *relativePath) {
  char *path;
  if (asprintf(&path, "%s/%s", installation->root, relativePath) < 0)
    err(EXIT_FAILURE, "error");
  return path;
}

void requireBuild(const Installation *installation) {
  const char *start = installedFile(installation, "dist/start.cjs");
  if (access(start, R_OK) != 0)
    errx(EXIT_FAILURE, "error: WeaveC is not built (%s: %s). Build it with: node '%s/scripts/build.mjs'",
         start, strerror(errno), installation->root);
}
