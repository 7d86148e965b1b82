# Writes OUTPUT, a C file that defines what base/builtin.h declares, from the FILES under ROOT.
cmake_minimum_required(VERSION 3.21)

list(SORT FILES)
set(draft "${OUTPUT}.tmp")
file(WRITE "${draft}" "#include \"base/builtin.h\"\n\nconst builtin_file builtin_files[] = {\n")
foreach(path IN LISTS FILES)
  # Reading as text drops the CR of each CRLF, so every checkout gives the same bytes.
  file(READ "${ROOT}/${path}" text)
  string(LENGTH "${text}" size)
  string(REPLACE "\\" "\\\\" text "${text}")
  string(REPLACE "\"" "\\\"" text "${text}")
  string(REPLACE "?" "\\?" text "${text}")
  string(REPLACE "\n" "\\n\"\n\"" text "${text}")
  file(APPEND "${draft}" "{\"${path}\",\n\"${text}\", ${size}},\n")
endforeach()
list(LENGTH FILES count)
file(APPEND "${draft}" "{0}};\nconst size_t builtin_file_count = ${count};\n")
file(RENAME "${draft}" "${OUTPUT}")
