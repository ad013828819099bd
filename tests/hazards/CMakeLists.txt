# One program for all the hazards, so that they share their OpenCL programs.
add_library(test_engines STATIC engines.c)
target_link_libraries(test_engines PUBLIC test_support tenred_driver)

tenred_add_test(hazards LINK test_engines)
file(GLOB hazard_sources CONFIGURE_DEPENDS *.c)
list(FILTER hazard_sources EXCLUDE REGEX "/(engines|hazards)\\.c$")
target_sources(test_hazards PRIVATE ${hazard_sources})
