# Tests of `tenred bench`, and tests of the library that are runs of it.
add_library(test_command STATIC command.c)
target_link_libraries(test_command PUBLIC test_support tenred_driver)
target_compile_definitions(test_command PUBLIC TENRED_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

foreach(name grammar batch_files reports reference)
  tenred_add_test(${name} LABELS host LINK test_command)
endforeach()
tenred_add_test(device LABELS sanitize LINK test_command)
tenred_add_test(checker LINK test_command)
target_link_options(test_checker PRIVATE LINKER:--wrap=tenred_primitive_desc_create,--wrap=tenred_primitive_execute)

# Runs `tenred bench WORDS` in tests/batch. Every case must pass, and there must be COUNT of them.
function(tenred_add_bench name count)
  cmake_parse_arguments(PARSE_ARGV 2 test "" "" "LABELS;WORDS")
  add_test(NAME bench_${name} COMMAND tenred_command bench ${test_WORDS}
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/tests/batch")
  set_tests_properties(bench_${name} PROPERTIES LABELS "${test_LABELS}"
                                                PASS_REGULAR_EXPRESSION "tests:${count} passed:${count} ")
endfunction()
