cmake_minimum_required(VERSION 3.20)
project(tenred VERSION 0.1.0 LANGUAGES C DESCRIPTION "Tensor reductions for any OpenCL device")

option(TENRED_WERROR "Treat warnings as errors" OFF)
option(TENRED_BUILD_TESTS "Build the tests and examples" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT MSVC)
  add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                      $<$<BOOL:${TENRED_WERROR}>:-Werror>)
endif()

find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

# Makes HEADER, with the text of each further argument as a string, available to TARGET.
function(tenred_embed target header)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/embedded/${header}")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${output}" "-DFILES=${ARGN}" -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
    DEPENDS ${ARGN} "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/embedded")
endfunction()

file(GLOB library_sources CONFIGURE_DEPENDS src/common/*.c src/gpu/ocl/*.c)
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS src/gpu/kernels/*.cl)
add_library(tenred STATIC ${library_sources})
target_include_directories(tenred PUBLIC include PRIVATE src)
target_link_libraries(tenred PUBLIC OpenCL::OpenCL Threads::Threads m)
tenred_embed(tenred kernel_files.h ${kernel_sources} "${PROJECT_SOURCE_DIR}/src/common/geometry.h")
