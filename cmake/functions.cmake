# Makes HEADER available to TARGET, with the text of each further argument as a string:
# src/a/rows.cl becomes rows_cl, and EMBEDDED_FILES lists them as {"rows", rows_cl}. The header holds
# only paths. The compiler reads the files, and reports them as dependencies.
function(tenred_embed target header)
  set(strings "")
  set(rows "")
  foreach(path IN LISTS ARGN)
    cmake_path(GET path FILENAME name)
    cmake_path(GET path STEM stem)
    string(MAKE_C_IDENTIFIER "${name}" name)
    string(APPEND strings "static const char ${name}[] = {\n#embed \"${path}\" suffix(,)\n0};\n")
    string(APPEND rows " {\"${stem}\", ${name}},")
  endforeach()
  file(CONFIGURE OUTPUT "embedded/${header}" CONTENT "@strings@#define EMBEDDED_FILES@rows@\n" @ONLY)
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/embedded")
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
    # A partial link leaves Clang's table of addresses stale, and MinGW's linker then misplaces it.
    set(localise COMMAND "${CMAKE_OBJCOPY}" --wildcard --keep-global-symbol=tenred_*
                         --remove-section=.llvm_addrsig "${sealed}")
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
