# kiln_add_library(): a static library of the ops in some specs. See docs/cmake.md.
include_guard(GLOBAL)
cmake_policy(VERSION 3.21)

# A macro, because a function cannot enable a language for a project that has only C++.
macro(kiln_add_library)
  if(NOT CMAKE_C_COMPILER_LOADED)
    enable_language(C)
  endif()
  _kiln_add_library(${ARGV})
endmacro()

function(_kiln_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "CHECK_SOURCES;SPLIT;BUNDLE" "PREGENERATED;CONTEXT;PROMPT"
    "SPECS;BACKENDS;CLASSES;PRECISIONS;STORAGES;TYPES;INCLUDE;TUNING;SHAPES;DIMS;CONSTS;F32_STEPS")
  set(call "kiln_add_library(${name})")
  if(NOT name MATCHES "^[A-Za-z][A-Za-z0-9_]*$")
    message(FATAL_ERROR "${call}: the name starts each C name, so it must be an identifier")
  elseif(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${call}: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT arg_SPECS)
    message(FATAL_ERROR "${call}: SPECS is required")
  elseif("PREGENERATED" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "${call}: PREGENERATED needs a folder")
  elseif(arg_KEYWORDS_MISSING_VALUES MATCHES "CONTEXT|PROMPT")
    message(FATAL_ERROR "${call}: ${CMAKE_MATCH_0} needs a number of tokens")
  elseif(arg_SPLIT AND NOT arg_PREGENERATED)
    message(FATAL_ERROR "${call}: SPLIT needs PREGENERATED, since its files are not known before")
  elseif(NOT TARGET Kiln::kiln AND NOT arg_PREGENERATED)
    message(FATAL_ERROR "${call} needs the generator. Set KILN_HOST_GENERATOR to a `kiln` that "
                        "runs on this machine, or use PREGENERATED.")
  endif()

  set(work ${CMAKE_CURRENT_BINARY_DIR}/${name}.kiln)
  set(folder ${work}/generated)
  set(stamp ${work}/generated.stamp)
  if(arg_PREGENERATED)
    cmake_path(ABSOLUTE_PATH arg_PREGENERATED NORMALIZE OUTPUT_VARIABLE folder)
  endif()

  add_library(${name} STATIC)
  set_target_properties(${name} PROPERTIES
    LINKER_LANGUAGE C POSITION_INDEPENDENT_CODE ON KILN_DIRECTORY ${folder})
  target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  target_link_libraries(${name} PUBLIC Kiln::runtime)
  _kiln_link_backends()
  if(arg_BACKENDS)
    _kiln_declare_backends()
  endif()
  target_compile_features(${name} PRIVATE c_std_11)
  target_compile_options(${name} PRIVATE
    "$<$<C_COMPILER_ID:GNU,Clang,AppleClang>:-ffunction-sections;-fdata-sections>")

  # While a command runs there is no stamp, so a build that is killed runs it again. CMake's
  # Makefiles only ever add to what they recorded from a depfile, so that record goes too: else a
  # deleted template would stay a dependency that is never up to date.
  set(forget ${CMAKE_COMMAND} -E rm -f ${stamp}
             ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.dir/compiler_depend.internal)

  if(TARGET Kiln::kiln)
    file(MAKE_DIRECTORY ${work})
    _kiln_generate_command()
    target_sources(${name} PRIVATE ${stamp})
  endif()
  if(arg_PREGENERATED)
    _kiln_use_pregenerated()
  else()
    _kiln_generate()
  endif()
  if(arg_CHECK_SOURCES)
    _kiln_check_sources()
  endif()
endfunction()

# The functions below read the variables of _kiln_add_library.

function(_kiln_link_backends)
  foreach(backend IN LISTS arg_BACKENDS)
    if(NOT backend MATCHES "^(opencl|gles|vulkan)$")
      message(FATAL_ERROR "${call}: BACKENDS takes opencl, gles and vulkan, not '${backend}'")
    elseif(TARGET Kiln::${backend})
      target_link_libraries(${name} PUBLIC Kiln::${backend})
    elseif(NOT backend STREQUAL "opencl")
      message(FATAL_ERROR "${call}: this Kiln was built without the back end '${backend}'. "
                          "Install that API's headers, and build Kiln again.")
    endif()
  endforeach()
endfunction()

# Has each program that links the library call kiln_declare_backends before main.
function(_kiln_declare_backends)
  set(in_order opencl gles vulkan) # As in kiln_backend.
  set(bits 0)
  foreach(backend IN LISTS arg_BACKENDS)
    list(FIND in_order ${backend} number)
    math(EXPR bits "${bits} | (1 << ${number})")
  endforeach()
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(source ${here}/hook.c)
  if(NOT EXISTS ${source}) # Only an install has it here.
    set(source ${here}/../../runtime/backends/hook.c)
  endif()
  set(hook ${name}_kiln_hook)
  add_library(${hook} OBJECT EXCLUDE_FROM_ALL ${source})
  target_compile_definitions(${hook} PRIVATE KILN_DECLARED=${bits} KILN_HOOK=${hook})
  set_target_properties(${hook} PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(${name} ${hook})
  # A project that imports the library has no such target.
  target_link_libraries(${name} INTERFACE
    $<BUILD_INTERFACE:$<$<TARGET_EXISTS:${hook}>:$<TARGET_OBJECTS:${hook}>>>)
endfunction()

# A misspelt keyword after SPECS looks like one more spec.
function(_kiln_warn_of_keyword spec)
  if(NOT spec MATCHES "^[A-Z][A-Z0-9_]*$")
    return()
  endif()
  cmake_path(ABSOLUTE_PATH spec OUTPUT_VARIABLE path)
  get_source_file_property(generated ${path} GENERATED)
  if(NOT EXISTS ${path} AND NOT generated)
    message(WARNING "${call}: '${spec}' is neither a keyword nor a file. If the build makes "
                    "such a file, write ./${spec}.")
  endif()
endfunction()

# Sets `generate` to the generator's command line, and `inputs` to the files that it names.
function(_kiln_generate_command)
  set(depfile_format ninja)
  if(CMAKE_GENERATOR MATCHES Makefiles)
    set(depfile_format cmake-makefiles)
  endif()
  set(generate $<TARGET_FILE:Kiln::kiln> generate --name ${name} --out ${folder}
               --depfile-format ${depfile_format})
  set(inputs Kiln::kiln)
  set(models)
  set(language_models)
  foreach(spec IN LISTS arg_SPECS)
    if(NOT spec MATCHES "^std(/[A-Za-z0-9_]+)?$")
      _kiln_warn_of_keyword("${spec}")
      cmake_path(ABSOLUTE_PATH spec NORMALIZE)
      if(spec MATCHES "\\.[Oo][Nn][Nn][Xx]$")
        list(APPEND models ${spec})
        _kiln_import_onnx(${spec} spec)
      elseif(spec MATCHES "\\.[Gg][Gg][Uu][Ff]$")
        list(APPEND language_models ${spec})
        _kiln_import_gguf(${spec} spec)
      endif()
      list(APPEND inputs ${spec})
    endif()
    list(APPEND generate ${spec})
  endforeach()
  list(LENGTH models model_count)
  if((arg_SHAPES OR arg_DIMS OR arg_CONSTS OR arg_F32_STEPS) AND NOT model_count EQUAL 1)
    message(FATAL_ERROR "${call}: DIMS, SHAPES, CONSTS and F32_STEPS need exactly one .onnx among "
                        "SPECS")
  elseif((DEFINED arg_CONTEXT OR DEFINED arg_PROMPT) AND NOT language_models)
    message(FATAL_ERROR "${call}: CONTEXT and PROMPT need a .gguf among SPECS")
  endif()

  foreach(axis BACKENDS CLASSES PRECISIONS STORAGES TYPES)
    if(arg_${axis})
      string(TOLOWER ${axis} option)
      list(JOIN arg_${axis} , names)
      list(APPEND generate --${option} ${names})
    endif()
  endforeach()
  foreach(path IN LISTS arg_INCLUDE)
    cmake_path(ABSOLUTE_PATH path NORMALIZE)
    list(APPEND generate --include ${path})
    # The generator loads every file of these, so a new one must start it too.
    file(GLOB modules CONFIGURE_DEPENDS ${path}/objects/*.lua ${path}/classes/*.lua)
    list(APPEND inputs ${modules})
  endforeach()
  foreach(path IN LISTS arg_TUNING)
    cmake_path(ABSOLUTE_PATH path NORMALIZE)
    list(APPEND generate --tuning ${path})
    list(APPEND inputs ${path})
  endforeach()
  if(arg_SPLIT)
    list(APPEND generate --split)
  endif()
  if(arg_BUNDLE)
    list(APPEND generate --bundle)
  endif()

  # Make does not notice a changed command line, or an input that has left the list.
  file(GENERATE OUTPUT ${work}/$<CONFIG>command.txt CONTENT "${generate}\n${inputs}\n")
  set(inputs ${inputs} ${work}/$<CONFIG>command.txt PARENT_SCOPE)
  set(generate ${generate} PARENT_SCOPE)
endfunction()

function(_kiln_import_onnx model spec_variable)
  set(options)
  set(constants)
  foreach(shape IN LISTS arg_SHAPES)
    list(APPEND options --shape ${shape})
  endforeach()
  foreach(dim IN LISTS arg_DIMS)
    list(APPEND options --dim ${dim})
  endforeach()
  foreach(step IN LISTS arg_F32_STEPS)
    list(APPEND options --f32 ${step})
  endforeach()
  foreach(constant IN LISTS arg_CONSTS)
    if(NOT constant MATCHES "^([^=]+)=(.+)$")
      message(FATAL_ERROR "${call}: CONSTS takes INPUT=FILE, not '${constant}'")
    endif()
    cmake_path(ABSOLUTE_PATH CMAKE_MATCH_2 NORMALIZE OUTPUT_VARIABLE path)
    list(APPEND options --const ${CMAKE_MATCH_1}=${path})
    list(APPEND constants ${path})
  endforeach()
  _kiln_import(${model} model.safetensors "${options}" "${constants}")
  set(${spec_variable} ${out}/model.yaml PARENT_SCOPE)
endfunction()

function(_kiln_import_gguf model spec_variable)
  set(options)
  if(DEFINED arg_CONTEXT)
    list(APPEND options --context ${arg_CONTEXT})
  endif()
  if(DEFINED arg_PROMPT)
    list(APPEND options --prompt ${arg_PROMPT})
  endif()
  _kiln_import(${model} "" "${options}" "")
  set(${spec_variable} ${out}/model.yaml PARENT_SCOPE)
endfunction()

# Sets `out` to the folder. `options` are the importer's, and `constants` the files that they name.
function(_kiln_import model weights_name options constants)
  cmake_path(GET model STEM LAST_ONLY stem)
  string(MAKE_C_IDENTIFIER ${stem} stem)
  if(TARGET ${name}_import_${stem})
    get_property(other TARGET ${name}_import_${stem} PROPERTY _KILN_MODEL)
    message(FATAL_ERROR "${call}: two models would both be named ${name}_${stem}. Rename one file, "
                        "or give it a library of its own:\n  ${other}\n  ${model}")
  endif()
  set(out ${work}/${stem})
  set(weights ${model})
  set(written)
  if(weights_name)
    set(weights ${out}/${weights_name})
    set(written ${weights})
  endif()
  add_custom_command(OUTPUT ${out}/model.yaml BYPRODUCTS ${written}
    COMMAND Kiln::kiln import ${model} --out ${out} ${options}
            --depfile ${out}.d --depfile-format ${depfile_format}
    DEPENDS Kiln::kiln ${model} ${constants} DEPFILE ${out}.d
    COMMENT "Importing ${model}" VERBATIM)
  # A target of its own, so that the library and its refresh target never both run the import.
  add_custom_target(${name}_import_${stem} DEPENDS ${out}/model.yaml)
  set_property(TARGET ${name}_import_${stem} PROPERTY _KILN_MODEL ${model})
  add_dependencies(${name} ${name}_import_${stem})
  set_property(TARGET ${name} APPEND PROPERTY KILN_WEIGHTS ${weights})
  set_property(TARGET ${name} APPEND PROPERTY _KILN_IMPORTS ${name}_import_${stem})
  set(out ${out} PARENT_SCOPE)
endfunction()

# Unchanged files keep their times, so a stamp is the output.
function(_kiln_generate)
  set(modules)
  if("vulkan" IN_LIST arg_BACKENDS)
    set(modules ${folder}/spirv/${name}.h)
  endif()
  add_custom_command(OUTPUT ${stamp}
    BYPRODUCTS ${folder}/${name}.c ${folder}/${name}.h ${folder}/${name}.json ${modules}
    COMMAND ${forget}
    COMMAND ${generate} --depfile ${stamp}.d --depfile-target ${stamp}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${inputs} DEPFILE ${stamp}.d
    COMMENT "Generating the kernels of ${name}" VERBATIM)
  target_sources(${name} PRIVATE ${folder}/${name}.c ${folder}/${name}.h)
endfunction()

function(_kiln_use_pregenerated)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/${name}.c ${folder}/${name}_*.c)
  target_sources(${name} PRIVATE ${sources})
  if(NOT TARGET Kiln::kiln)
    if(NOT sources)
      message(FATAL_ERROR "${call}: ${folder} has no ${name}.c. Build the target ${name}_refresh "
                          "where the generator is present, and commit that folder.")
    endif()
    return()
  endif()

  add_custom_target(${name}_refresh COMMAND ${generate} COMMENT "Refreshing ${folder}" VERBATIM)
  get_property(imports TARGET ${name} PROPERTY _KILN_IMPORTS)
  if(imports)
    add_dependencies(${name}_refresh ${imports})
  endif()
  file(GLOB committed CONFIGURE_DEPENDS ${folder}/${name}*.h ${folder}/${name}.json
       ${folder}/cl/*/*.cl ${folder}/gles/*/*.comp ${folder}/vulkan/*/*.comp
       ${folder}/spirv/*.h)
  set(check ${generate} --check --depfile ${stamp}.d --depfile-target ${stamp})
  add_custom_command(OUTPUT ${stamp}
    COMMAND ${forget}
    COMMAND ${CMAKE_COMMAND} "-DCHECK=${check}" -DFOLDER=${folder} -DREFRESH=${name}_refresh
            -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_fresh.cmake
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${inputs} ${sources} ${committed} DEPFILE ${stamp}.d
    COMMENT "Checking that the kernels of ${name} are fresh" VERBATIM)
endfunction()

function(_kiln_check_sources)
  find_program(KILN_CLANG clang NO_CMAKE_FIND_ROOT_PATH DOC "The clang that CHECK_SOURCES runs")
  if(NOT KILN_CLANG)
    message(FATAL_ERROR "${call}: CHECK_SOURCES needs clang. Install it, or set KILN_CLANG.")
  endif()
  set(after ${folder}/${name}.json)
  if(TARGET Kiln::kiln)
    set(after ${stamp})
  endif()
  file(MAKE_DIRECTORY ${work})
  add_custom_command(OUTPUT ${work}/checked.stamp
    COMMAND ${CMAKE_COMMAND} -DCLANG=${KILN_CLANG} -DFOLDER=${folder}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_sources.cmake
    COMMAND ${CMAKE_COMMAND} -E touch ${work}/checked.stamp
    DEPENDS ${after}
    COMMENT "Compiling the kernels of ${name} with clang" VERBATIM)
  target_sources(${name} PRIVATE ${work}/checked.stamp)
endfunction()
