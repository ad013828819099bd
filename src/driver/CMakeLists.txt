# Everything but main() is a library, which the tests and fuzz targets link too.
file(GLOB_RECURSE driver_sources CONFIGURE_DEPENDS *.c)
list(FILTER driver_sources EXCLUDE REGEX "/main\\.c$")
add_library(tenred_driver STATIC ${driver_sources})
target_include_directories(tenred_driver PUBLIC .)
target_compile_definitions(tenred_driver PUBLIC _DEFAULT_SOURCE)
target_link_libraries(tenred_driver PUBLIC tenred)

add_executable(tenred_command main.c)
target_link_libraries(tenred_command PRIVATE tenred_driver)
set_target_properties(tenred_command PROPERTIES OUTPUT_NAME tenred RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
