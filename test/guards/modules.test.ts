import { describe, expect, test } from "vitest";
import { CLANG, failedChecks, llvmTool, ROOT, WEAVEC_CXX, workspace } from "../support";

const HELPERS = `#include "${ROOT}/test/cases/stack/opaque.h"\n`;

describe("frames that other code unwinds", () => {
  const guarded = `${HELPERS}
    void enter(void (*bottom)(void)) { descend(10, bottom); }
    void probe(void) { probe_stack(); }
    static void done(char **name) { read_bytes(*name, 4); }
    void enter_with_cleanup(void (*bottom)(void)) {
      char bytes[4], *name __attribute__((cleanup(done))) = launder(bytes);
      descend(10, bottom);
    }`;

  test.each([[[]], [["-fexceptions"]]])("leave no marks after a C++ exception, with %j", async (flags) => {
    const folder = workspace({
      "guarded.c": guarded,
      "main.cpp": `extern "C" { void enter(void (*)()); void enter_with_cleanup(void (*)()); void probe(); }
        int main() {
          try { enter([] { throw 1; }); } catch (int) { probe(); }
          try { enter_with_cleanup([] { throw 1; }); } catch (int) { probe(); return 0; }
          return 1;
        }`,
    });
    await folder.build("-O2", "-c", ...flags, "guarded.c");
    await folder.mustRun(WEAVEC_CXX, ["main.cpp", "guarded.o"]);
    expect(await folder.run("./a.out")).toMatchObject({ status: 0, stderr: "" });
  });

  const jumper = `#include <setjmp.h>
    static jmp_buf landing;
    static void jump(void) { longjmp(landing, 1); }
    void protect(void (*enter)(void (*)(void))) { if (!setjmp(landing)) enter(jump); }`;
  const main = `void enter(void (*)(void)), probe(void), protect(void (*)(void (*)(void)));
    int main(void) { protect(enter); probe(); }`;

  test.each([
    ["a shared library", ["-shared", "-fPIC"], []],
    ["a fortified one", ["-shared", "-fPIC", "-D_FORTIFY_SOURCE=2"], []],
    ["a static program", ["-c"], ["-static"]],
    ["a static position-independent one", ["-c", "-fPIE"], ["-static-pie"]],
  ])("leave no marks after a longjmp by plain code in %s", async (_, plain, link) => {
    const folder = workspace({ "guarded.c": guarded, "jumper.c": jumper, "main.c": main });
    await folder.clang("-O2", ...plain, "jumper.c", "-o", "jumper");
    await folder.build("-O2", ...link, "main.c", "guarded.c", folder.path("jumper"));
    expect(await folder.run("./a.out")).toMatchObject({ status: 0, stderr: "" });
  });
});

describe("shared libraries", () => {
  const library = `${HELPERS}
    char table[10];
    int global_at(int index) { return ((char *)launder(table))[index]; }
    int local_at(int index) { char bytes[10]; return ((char *)launder(bytes))[index]; }`;
  const host = `#include <dlfcn.h>
    #include <stdlib.h>
    int main(int argc, char **argv) {
      ((int (*)(int))dlsym(dlopen("./library.so", RTLD_NOW), argv[1]))(atoi(argv[2]));
    }`;

  test("track their globals in any host, and their locals in a guarded one", async () => {
    const folder = workspace({ "library.c": library, "host.c": host });
    await folder.build("-O2", "-shared", "-fPIC", "library.c", "-o", "library.so");
    await folder.build("host.c", "-o", "guarded");
    await folder.clang("host.c", "-o", "plain");
    const stops = async (program: string, name: string, index: number) =>
      failedChecks((await folder.run(program, [name, String(index)])).stderr).length === 1;
    for (const program of ["./guarded", "./plain"]) {
      expect(await stops(program, "global_at", 9)).toBe(false);
      expect(await stops(program, "global_at", 10)).toBe(true);
      expect(await stops(program, "local_at", 9)).toBe(false);
      expect(await stops(program, "local_at", 10)).toBe(program === "./guarded");
    }
  });

  test("leave no marks once they are closed", async () => {
    const folder = workspace({
      "library.c": library,
      // A raw system call, since the runtime's own mmap would reset the shadow.
      "host.c": `${HELPERS}
        #include <dlfcn.h>
        #include <sys/mman.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        int main(void) {
          void *library = dlopen("./library.so", RTLD_NOW);
          size_t page = (size_t)dlsym(library, "table") & -4096;
          dlclose(library);
          if (syscall(SYS_mmap, page, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != page)
            return 1;
          read_bytes((char *)page, 4096);
        }`,
    });
    await folder.build("-O2", "-shared", "-fPIC", "library.c", "-o", "library.so");
    await folder.build("host.c");
    expect(await folder.run("./a.out")).toMatchObject({ status: 0, stderr: "" });
  });

  test("export a padded global with its own size, so that a program can copy it", async () => {
    const folder = workspace({
      "library.c": library,
      "main.c":
        "extern char table[10]; int global_at(int); int main(void) { table[9] = 7; return global_at(9) - 7; }",
    });
    await folder.build("-O2", "-shared", "-fPIC", "library.c", "-o", "library.so");
    const symbols = await folder.mustRun(llvmTool("llvm-nm"), ["-D", "--print-size", "library.so"]);
    expect(symbols.stdout).toMatch(/ 0+a B table$/m);
    await folder.build("-fno-pie", "-no-pie", "main.c", "./library.so");
    expect(await folder.run("./a.out")).toMatchObject({ status: 0, stderr: "" });
  });
});

describe("thread-local variables", () => {
  const library = `${HELPERS}
    _Thread_local char name[10] = "weave";
    int name_at(int index) { return ((char *)launder(name))[index]; }`;
  const inTwoThreads = (setUp: string) => `#include <dlfcn.h>
    #include <pthread.h>
    #include <stdlib.h>
    int name_at(int);
    static int (*at)(int);
    static void *body(void *index) { return (void *)(long)at((long)index); }
    int main(int argc, char **argv) {
      ${setUp};
      for (int round = 0; round < 2; round++) {
        pthread_t thread;
        pthread_create(&thread, 0, body, (void *)(round ? atol(argv[1]) : 9));
        pthread_join(thread, 0);
      }
      return at(1) != 'e';
    }`;
  const sources = {
    "library.c": library,
    "linked.c": inTwoThreads("at = name_at"),
    "opened.c": inTwoThreads('at = (int (*)(int))dlsym(dlopen("./library.so", RTLD_NOW), "name_at")'),
  };

  test.each([
    [["linked.c", "./library.so"]],
    [["opened.c"]],
    [["-static", "linked.c", "library.c"]],
    [["-flto", "-fuse-ld=lld", "-Wl,--gc-sections", "linked.c", "library.c"]],
    [["-flto", "-fuse-ld=lld", "-Wl,--lto-partitions=4", "-fcf-protection", "linked.c", "library.c"]],
    [["-fdata-sections", "-Wl,--gc-sections", "-fuse-ld=gold", "linked.c", "library.c"]],
  ])("have gaps in %j", async (link) => {
    const folder = workspace(sources);
    await folder.build("-O2", "-shared", "-fPIC", "library.c", "-o", "library.so");
    await folder.build("-O2", ...link);
    expect(await folder.run("./a.out", ["9"])).toMatchObject({ status: 0, stderr: "" });
    expect(failedChecks((await folder.run("./a.out", ["10"])).stderr)).toMatchObject([
      { template: "object" },
    ]);
  });

  test("may all be a library's", async () => {
    const folder = workspace({
      "library.c": "_Thread_local char name[10]; char *start(void) { return name; }",
      "a.c":
        "extern _Thread_local char name[]; char *volatile kept; int main(void) { return *(kept = name); }",
    });
    await folder.build("-O2", "-shared", "-fPIC", "library.c", "-o", "library.so");
    await folder.build("-O2", "a.c", "./library.so");
    expect(await folder.run("./a.out")).toMatchObject({ status: 0 });
  });

  test.each([[[]], [["-femulated-tls"]], [["-ftls-model=initial-exec"]]])(
    "work in a plain host with %j",
    async (flags) => {
      const folder = workspace(sources);
      await folder.build("-O2", "-shared", "-fPIC", ...flags, "library.c", "-o", "library.so");
      await folder.clang("opened.c");
      expect(await folder.run("./a.out", ["9"])).toMatchObject({ status: 0, stderr: "" });
    },
  );
});

test.each(["bfd", "lld"])("%s still collects an unused global and what it refers to", async (linker) => {
  const folder = workspace({
    "a.c": `${HELPERS} void absent(void); void (*unused[])(void) = {absent}; char name[4];
      int main(void) { return ((char *)launder(name))[4]; }`,
  });
  await folder.build("-O2", "-fdata-sections", "-Wl,--gc-sections", `-fuse-ld=${linker}`, "a.c");
  expect(failedChecks((await folder.run("./a.out")).stderr)).toMatchObject([{ template: "object" }]);
});

test.each(["bfd", "lld"])("a link by %s without the runtime says what to do", async (linker) => {
  const folder = workspace({ "a.c": "int main(int argc, char **argv) { return argv[0][0]; }" });
  await folder.build("-c", "a.c");
  const { status, stderr } = await folder.run(CLANG, [`-fuse-ld=${linker}`, "-Wl,--gc-sections", "a.o"]);
  expect(status).toBe(1);
  expect(stderr).toContain("__weavec_runtime_missing_link_with_weavec_cc");
});
