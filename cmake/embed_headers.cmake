# A script that writes OUTPUT: a C file that holds the name and the text of each file in HEADERS.
set(names "")
set(texts "")
foreach(header IN LISTS HEADERS)
    file(READ ${header} hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(APPEND names "    \"${header}\",\n")
    string(APPEND texts "    \"${escaped}\",\n")
endforeach()
list(LENGTH HEADERS count)

file(WRITE ${OUTPUT}
     "/* Written by cmake/embed_headers.cmake. */\n"
     "const char *const nd_kernel_header_names[] = {\n${names}};\n"
     "const char *const nd_kernel_header_texts[] = {\n${texts}};\n"
     "const int nd_kernel_header_count = ${count};\n")
