cmake_minimum_required(VERSION 3.20)
project(weavec C CXX ASM)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Everything that runs lands in one folder, whatever the generator.
set(WEAVEC_OUTPUT ${CMAKE_SOURCE_DIR}/build/out)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${WEAVEC_OUTPUT})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${WEAVEC_OUTPUT})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${WEAVEC_OUTPUT})

add_subdirectory(native/addon)
add_subdirectory(native/runtime)
add_subdirectory(native/launcher)
