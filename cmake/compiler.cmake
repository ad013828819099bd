# The language, warnings and instrumentation of everything that this project compiles.
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

set(oldest_GNU 16)
set(oldest_Clang 19) # the first with #embed and constexpr
if(CMAKE_C_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_C_COMPILER_ID}}")
  message(FATAL_ERROR "tenred needs GCC ${oldest_GNU} or later, or Clang ${oldest_Clang} or later, but "
                      "${CMAKE_C_COMPILER} is version ${CMAKE_C_COMPILER_VERSION}. Name another compiler "
                      "in CC, and configure again with --fresh. See docs/install.md.")
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)

if(NOT MSVC)
  add_compile_options(-Wall -Wextra -Wshadow -Wmissing-prototypes)
endif()
if(TENRED_WERROR)
  set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
endif()

if(TENRED_SANITIZE)
  add_compile_options(-fsanitize=${TENRED_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g)
  # Else the sealed archive and the program would each register all of the globals.
  if(TENRED_SANITIZE MATCHES address AND CMAKE_C_COMPILER_ID STREQUAL Clang)
    add_compile_options(-fno-sanitize-address-globals-dead-stripping)
  endif()
  add_link_options(-fsanitize=${TENRED_SANITIZE})
endif()
if(TENRED_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()
