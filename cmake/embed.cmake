# Run as a script: writes OUTPUT, a C header with one string for each file of FILES.
# src/a/rows.cl becomes rows_cl. Bytes, because compilers cap the length of a string literal.
# EMBEDDED_FILES lists them as {"rows", rows_cl}.
set(header "")
foreach(path IN LISTS FILES)
  get_filename_component(name "${path}" NAME)
  string(MAKE_C_IDENTIFIER "${name}" name)
  file(READ "${path}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND header "static const char ${name}[] = {${bytes}0};\n")
  get_filename_component(stem "${path}" NAME_WE)
  string(APPEND rows " {\"${stem}\", ${name}},")
endforeach()
file(WRITE "${OUTPUT}" "${header}#define EMBEDDED_FILES${rows}\n")
