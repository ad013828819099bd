# A user's project: scripts/stages/install copies it out of the checkout and builds it.
cmake_minimum_required(VERSION 4.4)
project(pool C)
set(CMAKE_C_STANDARD 11) # the oldest that the headers serve

if(TENRED_URL)
  include(FetchContent)
  FetchContent_Declare(tenred GIT_REPOSITORY "${TENRED_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(tenred)
else()
  find_package(tenred 0.1 REQUIRED)
endif()

add_executable(pool_shared pool.c)
target_link_libraries(pool_shared PRIVATE tenred::tenred)
add_executable(pool_static pool.c)
target_link_libraries(pool_static PRIVATE tenred::static)
