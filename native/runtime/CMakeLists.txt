# Everything is hidden and position-independent, so one archive serves executables and shared libraries.
add_compile_options(-O2 -fPIC -fvisibility=hidden -fno-stack-protector -fno-strict-aliasing
                    -ffunction-sections -fdata-sections $<$<COMPILE_LANGUAGE:C>:-Wall>)
add_compile_definitions(_GNU_SOURCE)
include_directories(.)
set(CMAKE_C_FLAGS_RELEASE "")
set(CMAKE_C_STANDARD 11)

file(GLOB GUARD_SOURCES CONFIGURE_DEPENDS guards/*.c guards/*.S library/*.c library/*.S)
add_library(weavec-runtime STATIC shadow.c ${GUARD_SOURCES})
