# Defines tenred::tenred, the shared library, and tenred::static.
include(CMakeFindDependencyMacro)
find_dependency(OpenCL)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/tenred-targets.cmake")
