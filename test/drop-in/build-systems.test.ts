import { expect, test } from "vitest";
import { CLANG, type Files, type Folder, WEAVEC_CC, workspace } from "../support";
import { expectProtected, OVERFLOWS } from "./programs";

/** The bug is in a library, so a trap shows that the build system's way of making one kept the checks. */
const SOURCES: Files = {
  "body.c": OVERFLOWS.replace("main", "body"),
  "main.c": "int body(int, char **);\nint main(int argc, char **argv) { return body(argc, argv); }\n",
};

/** A feature probe as careless as real ones: a certain bug, in a program that is only linked. */
const CARELESS_PROBE = "int main(void) { int *p = 0; return *p; }";

const shell = (folder: Folder, script: string, cc = WEAVEC_CC) =>
  folder.mustRun("bash", ["-ec", script], { env: { CC: cc } });

test("make's built-in rules, in parallel and through an archive", async () => {
  const folder = workspace({
    ...SOURCES,
    Makefile: "main: main.o libbody.a\nlibbody.a: libbody.a(body.o)\n",
  });
  await shell(folder, "make -j2 ARFLAGS=rcU");
  await expectProtected(folder, "./main");
});

test("CMake, with link-time optimisation and a precompiled header", async () => {
  const folder = workspace({
    ...SOURCES,
    "CMakeLists.txt": `cmake_minimum_required(VERSION 3.20)
project(demo C)
include(CheckCSourceCompiles)
check_c_source_compiles("${CARELESS_PROBE}" CARELESS)
if(NOT CARELESS OR NOT CMAKE_C_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "not Clang's answers")
endif()
include(CheckIPOSupported)
check_ipo_supported()
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
add_library(body STATIC body.c)
target_precompile_headers(body PRIVATE <stdlib.h>)
add_executable(main main.c)
target_link_libraries(main body)
`,
  });
  await shell(folder, "cmake -B out -G Ninja -DCMAKE_BUILD_TYPE=Release && cmake --build out");
  await expectProtected(folder, "out/main");
});

test("Meson, with a shared library that may have no undefined symbol", async () => {
  const folder = workspace({
    ...SOURCES,
    "meson.build": `project('demo', 'c', default_options: ['werror=true'])
cc = meson.get_compiler('c')
assert(cc.get_id() == 'clang')
assert(cc.links('${CARELESS_PROBE}'))
assert(cc.sizeof('long') == 8)
assert(not cc.has_argument('-Wno-such-warning'))
executable('main', 'main.c', link_with: shared_library('body', 'body.c'))
`,
  });
  await shell(folder, "meson setup out && meson compile -C out");
  await expectProtected(folder, "out/main");
});

test("Autotools with libtool finds what it finds with Clang", async () => {
  const folder = workspace({
    ...SOURCES,
    "configure.ac": `AC_INIT([demo], [1])
AM_INIT_AUTOMAKE([foreign])
AC_CONFIG_HEADERS([config.h])
LT_INIT([disable-static])
AC_FUNC_MALLOC
AC_FUNC_MMAP
AC_CHECK_FUNCS([memcpy free strlcpy reallocarray reallocf malloc_size malloc_usable_size cfree free_sized])
AC_LINK_IFELSE([AC_LANG_SOURCE([[${CARELESS_PROBE}]])], [AC_DEFINE([CARELESS], [1], [It links.])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
`,
    "Makefile.am": `lib_LTLIBRARIES = libbody.la
libbody_la_SOURCES = body.c
libbody_la_LDFLAGS = -export-symbols-regex '^body' -no-undefined
bin_PROGRAMS = main
main_SOURCES = main.c
main_LDADD = libbody.la
`,
  });
  const answers = (output: string) => output.match(/\.\.\. (yes|no)$/gm);
  const clangs = await shell(folder, "autoreconf -i && mkdir plain && cd plain && ../configure", CLANG);
  const ours = await shell(folder, "mkdir out && cd out && ../configure && make");
  expect(answers(ours.stdout)).toEqual(answers(clangs.stdout));
  expect(folder.text("out/config.h")).toBe(folder.text("plain/config.h"));
  await expectProtected(folder, "out/main");
});

test("ccache gives back checked objects, and tells the modes apart", async () => {
  const folder = workspace({ "a.c": OVERFLOWS });
  const { stdout } = await shell(
    folder,
    `export CCACHE_DIR=$PWD/ccache
    ccache $CC -c a.c -fweavec-checks=none
    ccache $CC -c a.c && rm a.o && ccache $CC -c a.c
    $CC a.o
    ccache --print-stats`,
  );
  expect(stdout).toMatch(/^direct_cache_hit\t1$|^preprocessed_cache_hit\t1$/m);
  await expectProtected(folder);
});
