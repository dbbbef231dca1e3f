# Everything is hidden and position-independent, so one archive serves executables and shared libraries.
# Without -fno-builtin the compiler would turn loops into calls to libc, which may not be there or not be ready.
# Without -fno-plt a first call would bind its symbol, which takes kilobytes of a stack that may be a coroutine's.
add_compile_options(-O2 -fPIC -fvisibility=hidden -fno-stack-protector -fno-strict-aliasing -fno-builtin -fno-plt
                    -ffunction-sections -fdata-sections $<$<COMPILE_LANGUAGE:C>:-Wall>)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/report/section.h>")
add_compile_definitions(_GNU_SOURCE)
include_directories(.)
set(CMAKE_C_FLAGS_RELEASE "")
set(CMAKE_C_STANDARD 11)

file(GLOB GUARD_SOURCES CONFIGURE_DEPENDS arch/x86_64/*.c arch/x86_64/*.S guards/*.c guards/*.S library/*.c library/*.S)
file(GLOB INTERPOSER_SOURCES CONFIGURE_DEPENDS *.exe.c guards/*.exe.c hosts/*.exe.c library/*.exe.c report/*.exe.c)
file(GLOB HEAP_SOURCES CONFIGURE_DEPENDS heap/*.c)
file(GLOB REPORT_SOURCES CONFIGURE_DEPENDS report/*.c)
file(GLOB COLD_SOURCES CONFIGURE_DEPENDS start*.c hosts/*.c report/*.c)
list(FILTER COLD_SOURCES EXCLUDE REGEX "/unwind\\.c$")
list(FILTER REPORT_SOURCES EXCLUDE REGEX "/(brief|sanitizer)\\.c$")
list(APPEND GUARD_SOURCES ${REPORT_SOURCES} access.c pool.c reserve.c shadow.c)
list(FILTER GUARD_SOURCES EXCLUDE REGEX "\\.exe\\.c$")

# Every program carries the runtime, so what runs seldom, or beside a system call, is compiled for size.
set_source_files_properties(
  access.c faults.c limits.c mappings.c pool.c reserve.c heap/history.c heap/layout.c
  heap/mapped.c heap/ranges.c heap/residency.c heap/roots.c heap/statistics.c heap/thread.c heap/thread_start.c
  heap/module_data.c heap/units.c PROPERTIES COMPILE_OPTIONS -Os)
set_source_files_properties(${COLD_SOURCES} PROPERTIES COMPILE_OPTIONS -Oz)
# No stack that is walked leads through these.
list(FILTER COLD_SOURCES INCLUDE REGEX "/(allocators|dynamic_symbols|leak_search|message|settings|symbol|text|unwind_|variables)[^/]*$")
set_property(SOURCE ${COLD_SOURCES} APPEND PROPERTY COMPILE_OPTIONS -fno-asynchronous-unwind-tables)
set_source_files_properties(heap/blocks.c heap/malloc.c heap/scan.c heap/spans.c heap/sweep.c
                            PROPERTIES COMPILE_OPTIONS "-fno-unroll-loops;-fno-vectorize")

# Failure messages alone, for -fno-weavec-runtime.
add_library(weavec-report STATIC report/brief.c report/failure.c report/message.c report/scratch.c report/text.c)

# What guarded code calls. The linker takes the members that a module needs.
add_library(weavec-runtime STATIC start_library.c old_objects.c ${GUARD_SOURCES})

# What every executable gets. These are objects, since --exclude-libs would hide an archive's `malloc`.
function(add_relocatable name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES SUFFIX ".o")
  target_link_options(${name} PRIVATE -r -nostdlib)
endfunction()
add_relocatable(weavec-start start_program.c)
list(APPEND INTERPOSER_SOURCES faults.c limits.c mappings.c)
add_library(weavec-heap-objects OBJECT ${HEAP_SOURCES} ${INTERPOSER_SOURCES})
add_relocatable(weavec-heap $<TARGET_OBJECTS:weavec-heap-objects>)
# For a dynamically linked one, and for one with -fsanitize=leak or -fsanitize=fuzzer.
add_relocatable(weavec-dynamic hosts/deep_binding.c hosts/outdated_library.c)
add_relocatable(weavec-sanitizer report/sanitizer.c)

# The same for a host that WeaveC did not link. It starts before every other library, libc included.
add_library(weavec-preloaded SHARED start_preloaded.c hosts/deep_binding.c hosts/outdated_library.c $<TARGET_OBJECTS:weavec-heap-objects>)
set_target_properties(weavec-preloaded PROPERTIES OUTPUT_NAME weavec)
target_link_libraries(weavec-preloaded PRIVATE weavec-runtime)
target_link_options(weavec-preloaded PRIVATE LINKER:-z,initfirst,-z,now,-z,nodelete,-z,defs,--build-id)

# All that an executable gets, with its assertions. The tests link this in place of the above.
add_relocatable(weavec-debug start_program.c ${HEAP_SOURCES} ${INTERPOSER_SOURCES} ${GUARD_SOURCES})
target_compile_definitions(weavec-debug PRIVATE WEAVEC_DEBUG)
target_compile_options(weavec-debug PRIVATE -g)

configure_file(guards/weavec-globals.ld ${WEAVEC_OUTPUT}/weavec-globals.ld COPYONLY)
