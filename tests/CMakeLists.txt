find_package(cmocka REQUIRED)

add_library(test_support STATIC support/support.c support/matrix.c support/shelf.c)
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
  cmake_parse_arguments(PARSE_ARGN test "" "" "LABELS;LINK")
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
tenred_add_test(descriptors LABELS host)
tenred_add_test(collapse LABELS host)
tenred_add_test(planner LABELS host)
tenred_add_test(program_count LABELS host)
tenred_add_test(compiler_log LABELS host)

if(TARGET tenred_driver)
  add_subdirectory(driver)
  add_subdirectory(hazards)
  tenred_add_test(huge LABELS slow LINK test_engines)
  tenred_add_test(memory_order LINK test_engines)
endif()
tenred_add_test(problem_line LABELS sanitize)
tenred_add_test(arguments LABELS sanitize)
tenred_add_test(interop LABELS sanitize)
tenred_add_test(threads LABELS threads)
tenred_add_test(caches LABELS sanitize)
tenred_add_test(cache_folder LABELS sanitize)
tenred_add_test(failing_calls LABELS sanitize LINK tenred_objects test_spy)
tenred_add_test(odd_drivers LINK tenred_objects test_spy)
tenred_add_test(memory_use LINK tenred_objects test_spy)

tenred_add_test(any_shape LABELS slow LINK tenred_objects test_spy)
add_test(NAME prepare COMMAND test_any_shape "*prepared")

tenred_add_test(unloading LINK ${CMAKE_DL_LIBS})
add_dependencies(test_unloading tenred)
target_compile_definitions(test_unloading PRIVATE SHARED_LIBRARY="$<TARGET_FILE:tenred>")

tenred_add_test(decimal_comma)
target_compile_definitions(test_decimal_comma PRIVATE LOCALE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
add_test(NAME make_comma_locale COMMAND localedef -i de_DE -f ISO-8859-1 ./comma)
set_tests_properties(make_comma_locale PROPERTIES FIXTURES_SETUP comma_locale)
set_tests_properties(decimal_comma PROPERTIES FIXTURES_REQUIRED comma_locale)

# Not a test: it prints what the library costs on the host.
add_executable(host_overhead benchmarks/host_overhead.c)
target_link_libraries(host_overhead PRIVATE test_support tenred_objects)
