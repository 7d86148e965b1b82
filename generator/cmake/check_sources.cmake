# Passes each kernel under FOLDER/cl through the OpenCL front end of CLANG.
cmake_minimum_required(VERSION 3.21)

# Compiles `kernel` of `file`, as its banner's `needs` and `options` ask.
function(check_kernel)
  set(flags --target=spir64 -cl-std=CL1.2)
  if(needs MATCHES " (ptx|sm[0-9]+)")
    list(APPEND flags --target=nvptx64-nvidia-nvcl -Dasm=__asm__)
  endif()
  if(needs MATCHES " (subgroups|dot8|read_write_images)")
    list(APPEND flags -cl-std=CL2.0)
  endif()
  if(needs MATCHES "subgroups|dot8") # Only the slow, whole header declares every extension.
    list(APPEND flags -cl-no-stdinc -include opencl-c.h)
  endif()
  # Other options may be a vendor's own.
  separate_arguments(options UNIX_COMMAND "${options}")
  list(FILTER options INCLUDE REGEX "^-(D.|cl-std=)")

  execute_process(RESULT_VARIABLE status
    COMMAND ${CLANG} -x cl -fsyntax-only -w ${flags} -Xclang -cl-ext=+all ${options}
            -DKILN_KERNEL=${kernel} ${file})
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "clang refused kernel ${kernel} of ${file}")
  endif()
endfunction()

file(GLOB files ${FOLDER}/cl/*/*.cl)
foreach(file IN LISTS files)
  file(STRINGS ${file} lines ENCODING UTF-8 REGEX "^#if KILN_KERNEL == |^ \\* (Needs|Options): ")
  set(kernel 1)
  set(needs "")
  set(options "")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE " \\*/$" "" line "${line}")
    if(line MATCHES "^ . Needs:(.*)")
      set(needs "${CMAKE_MATCH_1}")
    elseif(line MATCHES "^ . Options:(.*)")
      set(options "${CMAKE_MATCH_1}")
    elseif(NOT line MATCHES "== 1 ") # The next kernel of a bundle.
      check_kernel()
      math(EXPR kernel "${kernel} + 1")
      set(needs "")
      set(options "")
    endif()
  endforeach()
  check_kernel()
endforeach()
