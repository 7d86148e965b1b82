# Makes Kiln::kiln stand for a generator that runs on the build machine, built elsewhere.
include_guard(GLOBAL)

set(KILN_HOST_GENERATOR "" CACHE FILEPATH "A `kiln` that runs on this machine, for cross builds")

function(_kiln_import_generator path)
  add_executable(Kiln::kiln IMPORTED GLOBAL)
  set_target_properties(Kiln::kiln PROPERTIES IMPORTED_LOCATION ${path})
endfunction()

function(_kiln_use_generator path version)
  execute_process(COMMAND ${path} --version OUTPUT_VARIABLE said OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT said STREQUAL "kiln ${version}")
    message(FATAL_ERROR "KILN_HOST_GENERATOR must be a kiln ${version} that runs on this machine, "
                        "but `${path} --version` printed '${said}'")
  endif()
  _kiln_import_generator(${path})
endfunction()

# Builds one from Kiln's sources, shielded from the variables that describe the target.
function(_kiln_build_generator source)
  include(ExternalProject)
  set(build ${CMAKE_CURRENT_BINARY_DIR}/host)
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  set(folder ${build}/bin)
  set(configuration -DCMAKE_BUILD_TYPE=Release)
  if(multi_config)
    set(folder ${build}/bin/Release)
    set(configuration -DCMAKE_CONFIGURATION_TYPES=Release)
  endif()
  set(program ${folder}/kiln${CMAKE_HOST_EXECUTABLE_SUFFIX})
  set(target_variables CC CFLAGS CPPFLAGS LDFLAGS CMAKE_TOOLCHAIN_FILE
                       PKG_CONFIG PKG_CONFIG_PATH PKG_CONFIG_LIBDIR PKG_CONFIG_SYSROOT_DIR)
  list(TRANSFORM target_variables PREPEND --unset=)
  ExternalProject_Add(kiln_host SOURCE_DIR ${source} BINARY_DIR ${build} PREFIX ${build}-steps
    CONFIGURE_COMMAND ${CMAKE_COMMAND} -E env ${target_variables}
      ${CMAKE_COMMAND} -S ${source} -B ${build} -G ${CMAKE_GENERATOR}
      -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} -DBUILD_TESTING=OFF ${configuration}
    BUILD_COMMAND ${CMAKE_COMMAND} --build ${build} --config Release --target kiln
    BUILD_ALWAYS ON BUILD_BYPRODUCTS ${program} INSTALL_COMMAND "" EXCLUDE_FROM_ALL ON)
  _kiln_import_generator(${program})
  add_dependencies(Kiln::kiln kiln_host)
endfunction()
