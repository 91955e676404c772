# A script that writes OUTPUT: a C file that holds the name and the text of each of FILES, in
# variables whose names start with PREFIX.
set(names "")
set(texts "")
foreach(path IN LISTS FILES)
    file(READ ${path} hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(APPEND names "    \"${path}\",\n")
    string(APPEND texts "    \"${escaped}\",\n")
endforeach()
list(LENGTH FILES count)

file(WRITE ${OUTPUT}
     "/* Written by cmake/embed_files.cmake. */\n"
     "const char *const ${PREFIX}_names[] = {\n${names}};\n"
     "const char *const ${PREFIX}_texts[] = {\n${texts}};\n"
     "const int ${PREFIX}_count = ${count};\n")
