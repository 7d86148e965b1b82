# What `cmake --install` and CPack ship. Every path in it is relative, so an install can be moved.
include(CMakePackageConfigHelpers)
set(here ${CMAKE_CURRENT_LIST_DIR})
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Kiln)

function(kiln_install_pc pc_name pc_description pc_requires pc_libs)
  file(RELATIVE_PATH pc_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  string(REGEX REPLACE "/$" "" pc_prefix ${pc_prefix})
  file(RELATIVE_PATH pc_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
  file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  file(RELATIVE_PATH pc_bindir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_BINDIR})
  configure_file(${here}/kiln.pc.in ${pc_name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${pc_name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

install(TARGETS kiln_runtime EXPORT KilnLibraries)
install(DIRECTORY runtime/include/ TYPE INCLUDE)
if(KILN_DYNAMIC_OPENCL)
  list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE loader)
  kiln_install_pc(kiln "${PROJECT_DESCRIPTION}" "" "-lkiln -pthread ${loader}")
else()
  kiln_install_pc(kiln "${PROJECT_DESCRIPTION}" OpenCL "-lkiln -pthread")
endif()
if(TARGET kiln_std)
  install(TARGETS kiln_std EXPORT KilnLibraries)
  install(FILES generated/kiln_std.h TYPE INCLUDE)
  kiln_install_pc(kiln-std "Kiln's standard ops" kiln -lkiln_std)
endif()
install(EXPORT KilnLibraries NAMESPACE Kiln:: DESTINATION ${package})

if(TARGET kiln)
  if(BUILD_SHARED_LIBS)
    file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(kiln-run PROPERTIES
      INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${libraries})
  endif()
  install(TARGETS kiln kiln-run EXPORT KilnPrograms)
  if(TARGET kiln-spirv)
    install(TARGETS kiln-spirv)
  endif()
  install(FILES docs/kiln.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/kiln)
  install(EXPORT KilnPrograms NAMESPACE Kiln:: DESTINATION ${package})
endif()

configure_package_config_file(${here}/KilnConfig.cmake.in KilnConfig.cmake
  INSTALL_DESTINATION ${package})
# A request is met by exactly the releases that have its soname.
write_basic_package_version_file(KilnConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/KilnConfig.cmake ${PROJECT_BINARY_DIR}/KilnConfigVersion.cmake
              ${here}/KilnAddLibrary.cmake ${here}/KilnHostGenerator.cmake
              ${here}/check_fresh.cmake ${here}/check_sources.cmake
        DESTINATION ${package})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME kiln-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_SOURCE_IGNORE_FILES "/[.]git/;^${PROJECT_SOURCE_DIR}/build[^/]*/")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
