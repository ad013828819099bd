# What `cmake --install` and `cpack` deliver.
include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/tenred")

install(TARGETS tenred tenred_static EXPORT tenred INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/tenred TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(DIRECTORY docs/ TYPE DOC OPTIONAL)
if(TARGET tenred_command)
  install(TARGETS tenred_command)
endif()

install(EXPORT tenred NAMESPACE tenred:: FILE tenred-targets.cmake DESTINATION "${package_dir}")
write_basic_package_version_file(tenred-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/tenred-config.cmake "${PROJECT_BINARY_DIR}/tenred-config-version.cmake"
        DESTINATION "${package_dir}")

# The pkg-config file finds the headers from its own place, so an installation can be moved.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}"
           OUTPUT_VARIABLE headers_from_libdir)
configure_file(cmake/tenred.pc.in tenred.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/tenred.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The tenred maintainers")
  set(CPACK_PACKAGE_DESCRIPTION "Shared and static libraries, headers and the tenred command.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, ocl-icd-opencl-dev | opencl-dev")
  include(CPack)
endif()
