# Each example is also a test, of what it prints.
function(tenred_add_example name expected_output)
  add_executable(example_${name} ${name}.c)
  target_link_libraries(example_${name} PRIVATE tenred::static)
  add_test(NAME example_${name} COMMAND example_${name})
  set_tests_properties(example_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected_output}")
endfunction()

tenred_add_example(first_reduction "^row means: 2 20\n$")
tenred_add_example(layer_norm "^-1.342 -0.447 0.447 1.342\n0.577 0.577 0.577 -1.732\n$")
tenred_add_example(greedy_decode "\nbatch 5: 351 335 247 163 101\nprograms built while decoding: 0\n$")
tenred_add_example(top_two "^7, then 4; probability 0.949\n3, then 3; probability 0.411\n$")
