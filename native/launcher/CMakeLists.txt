include(CheckLinkerFlag)

add_executable(launcher main.c caller.c client.c installation.c node.c pool.c turns.c wire.c)
set_target_properties(launcher PROPERTIES OUTPUT_NAME weavec-cc)
# Loading a shared C library would take longer than everything else that the launcher does.
check_linker_flag(C -static WEAVEC_HAS_STATIC_LIBC)
if(WEAVEC_HAS_STATIC_LIBC)
  target_link_options(launcher PRIVATE -static)
endif()
target_link_options(launcher PRIVATE -s)
find_library(WEAVEC_MIMALLOC mimalloc)
target_compile_definitions(launcher PRIVATE MIMALLOC="${WEAVEC_MIMALLOC}")
# The launcher learns what to run from the name of its file.
foreach(name weavec-c++ weavec weavec-job)
  add_custom_command(TARGET launcher POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_hardlink $<TARGET_FILE:launcher> ${WEAVEC_OUTPUT}/${name})
endforeach()

add_library(process MODULE addon.c adopt.c worker.c wire.c)
set_target_properties(process PROPERTIES PREFIX "" SUFFIX ".node" C_VISIBILITY_PRESET hidden)
target_include_directories(process SYSTEM PRIVATE ${CMAKE_JS_INC})

foreach(target launcher process)
  set_target_properties(${target} PROPERTIES C_STANDARD 23)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE -Wall -Wextra)
endforeach()
