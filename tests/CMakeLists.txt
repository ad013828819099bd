find_package(cmocka REQUIRED)

add_library(test_support STATIC support/support.c support/matrix.c)
target_include_directories(test_support PUBLIC . ../include)
target_link_libraries(test_support PUBLIC cmocka ${system_libraries})

# Stands between the library and both OpenCL and malloc, to count calls, fail them and change answers.
add_library(test_spy OBJECT support/spy.c support/spy_calls.c)
target_link_libraries(test_spy PUBLIC test_support)
file(STRINGS support/spy_calls.c wrapped REGEX "^(WRAP[A-Z_]*)\\(")
list(TRANSFORM wrapped REPLACE "^[A-Z_]+\\(([A-Za-z_]+).*" "LINKER:--wrap=\\1")
target_link_options(test_spy INTERFACE ${wrapped})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS support/spy_calls.c)

# Builds NAME.c as the test NAME. It links the library's objects, internals included, unless LINK
# says otherwise. LABELS tell scripts/test where to run it:
#   host      needs no device          threads   also under ThreadSanitizer
#   slow      only with --all          sanitize  also under AddressSanitizer
function(tenred_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "LABELS;LINK")
  if(NOT test_LINK)
    set(test_LINK tenred_objects)
  endif()
  add_executable(test_${name} ${name}.c)
  target_link_libraries(test_${name} PRIVATE test_support ${test_LINK})
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES LABELS "${test_LABELS}")
endfunction()

tenred_add_test(memory_desc LABELS host)
tenred_add_test(overlap LABELS host)

if(TARGET tenred_driver)
  add_subdirectory(driver)
endif()
