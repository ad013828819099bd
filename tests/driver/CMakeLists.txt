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

tenred_add_bench(layouts 46 WORDS --batch=layouts)
tenred_add_bench(bands 14 WORDS --batch=bands)
tenred_add_bench(bundles 25 LABELS slow WORDS --batch=bundles)
tenred_add_bench(combs 26 LABELS slow WORDS --profile=nvidia --batch=combs --max-fold=24 --batch=combs)
tenred_add_bench(words 24 LABELS slow WORDS --batch=words)
tenred_add_bench(post_ops 15 LABELS slow WORDS --batch=post_ops)
tenred_add_bench(algorithms 45 LABELS slow WORDS --batch=algorithms)

# These have the schedules of `nvidia`, with other numbers.
set(labels_generic slow)
set(labels_amd slow)
set(labels_mobile slow)
foreach(profile cpu generic intel nvidia amd mobile)
  tenred_add_bench(axes_${profile} 124 LABELS ${labels_${profile}}
                   WORDS --profile=${profile} --alg=sum+argmax --batch=axes --max-fold=2 --batch=axes)
endforeach()

# Property tests. For a longer run, give `tenred bench` a larger --random and another --seed.
tenred_add_bench(random 32 WORDS --fills=8 --random-group=8 --random=16 --seed=1 --profile=nvidia --random=16)
tenred_add_bench(random_phases 32 LABELS slow
                 WORDS --fills=8 --random-group=8 --max-fold=5 --seed=2 --random=16 --seed=3 --profile=generic --random=16)
