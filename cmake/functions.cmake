# Writes every embedded header and compiles nothing, which is all that clang-tidy needs.
add_custom_target(tenred_embedded)

# Makes HEADER, with the text of each further argument as a string, available to TARGET.
function(tenred_embed target header)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/embedded/${header}")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${output}" "-DFILES=${ARGN}" -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
    DEPENDS ${ARGN} "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
    VERBATIM)
  add_custom_target(${target}_${header} DEPENDS "${output}")
  add_dependencies(${target} ${target}_${header})
  add_dependencies(tenred_embedded ${target}_${header})
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/embedded")
endfunction()

# As tenred_embed(), for every .cl file under FOLDER.
function(tenred_embed_folder target header folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS "${folder}/*.cl")
  tenred_embed(${target} ${header} ${files})
endfunction()

# Adds a static library of the object library OBJECTS in which only tenred_ names are global, so
# that internal ones cannot collide with a program's. An archive ignores visibility, hence the
# objects are first linked into one.
function(tenred_add_sealed_archive target objects)
  if(MSVC) # has no partial link
    add_library(${target} STATIC $<TARGET_OBJECTS:${objects}>)
    return()
  endif()
  set(sealed "${CMAKE_CURRENT_BINARY_DIR}/tenred${CMAKE_C_OUTPUT_EXTENSION}")
  if(NOT APPLE) # whose linker makes hidden names local by itself
    set(localise COMMAND "${CMAKE_OBJCOPY}" --wildcard --keep-global-symbol=tenred_* "${sealed}")
  endif()
  add_custom_command(
    OUTPUT "${sealed}"
    COMMAND "${CMAKE_LINKER}" -r -o "${sealed}" $<TARGET_OBJECTS:${objects}>
    ${localise}
    DEPENDS ${objects} $<TARGET_OBJECTS:${objects}>
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(${target} STATIC "${sealed}")
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
endfunction()

# Puts the library inside TARGET, a module that another program loads, and exports none of it.
function(tenred_link_privately target)
  target_link_libraries(${target} PRIVATE tenred_static)
  target_link_options(${target} PRIVATE $<$<PLATFORM_ID:Linux,Android>:LINKER:--exclude-libs,ALL>)
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden)
endfunction()
