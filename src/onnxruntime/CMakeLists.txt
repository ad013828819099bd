# The plugin execution provider. It needs ONNX Runtime's headers, and links nothing of it.
find_path(TENRED_ONNXRUNTIME_INCLUDE_DIR onnxruntime_ep_c_api.h
          HINTS "${ONNXRUNTIME_ROOT}" ENV ONNXRUNTIME_ROOT ENV CONDA_PREFIX
          PATH_SUFFIXES include include/onnxruntime include/onnxruntime/core/session
                        onnxruntime onnxruntime/core/session)
set(api_version 0)
if(TENRED_ONNXRUNTIME_INCLUDE_DIR)
  file(STRINGS "${TENRED_ONNXRUNTIME_INCLUDE_DIR}/onnxruntime_c_api.h" line REGEX "^#define ORT_API_VERSION ")
  string(REGEX MATCH "[0-9]+" api_version "${line}")
endif()
if(api_version LESS 24)
  unset(TENRED_ONNXRUNTIME_INCLUDE_DIR CACHE)
  if(ONNXRUNTIME_ROOT OR NOT "$ENV{ONNXRUNTIME_ROOT}" STREQUAL "")
    message(FATAL_ERROR "ONNXRUNTIME_ROOT (${ONNXRUNTIME_ROOT}$ENV{ONNXRUNTIME_ROOT}) holds no "
                        "headers of ONNX Runtime 1.24 or later")
  endif()
  message(STATUS "The ONNX Runtime plugin is left out: set ONNXRUNTIME_ROOT to build it")
  return()
endif()

add_library(tenred_onnxruntime MODULE claim.c factory.c fork.c kernel.c operators.c ort.c provider.c)
target_include_directories(tenred_onnxruntime SYSTEM PRIVATE "${TENRED_ONNXRUNTIME_INCLUDE_DIR}")
set_target_properties(tenred_onnxruntime PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
tenred_link_privately(tenred_onnxruntime)
# The driver stays loaded after the plugin is unregistered, so the record of who opened it must too.
target_link_options(tenred_onnxruntime PRIVATE $<$<PLATFORM_ID:Linux,Android>:LINKER:-z,nodelete>)
if(TENRED_INSTALL)
  install(TARGETS tenred_onnxruntime DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()
