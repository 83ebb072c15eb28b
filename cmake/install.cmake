# What `cmake --install` puts where. Every path inside the result is relative, so it can be moved.

get_target_property(abi_version hedgerow SOVERSION)
if(SKBUILD)
  # A wheel keeps the compiled files in one folder of the package, and cannot hold symbolic links.
  set(bin_dir hedgerow/native)
  set(lib_dir hedgerow/native)
  set_target_properties(hedgerow PROPERTIES VERSION ${abi_version})
  set(namelink NAMELINK_SKIP)
  set(mpi_component runtime)
  # Unused parts of the static C++ runtime would otherwise raise the glibc that the wheel needs.
  foreach(target hedgerow hedgerow_cli hedgerow_cuda)
    if(TARGET ${target})
      target_link_options(${target} PRIVATE LINKER:--gc-sections)
    endif()
  endforeach()
else()
  set(bin_dir ${CMAKE_INSTALL_BINDIR})
  set(lib_dir ${CMAKE_INSTALL_LIBDIR})
  set(namelink NAMELINK_COMPONENT development)
  set(mpi_component mpi)
endif()

function(relative_install_path variable from to)
  cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from} OUTPUT_VARIABLE path)
  set(${variable} ${path} PARENT_SCOPE)
endfunction()

install(TARGETS hedgerow EXPORT hedgerow
        LIBRARY DESTINATION ${lib_dir} COMPONENT runtime ${namelink}
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
# The library looks for its modules beside itself.
if(TARGET hedgerow_cuda)
  install(TARGETS hedgerow_cuda LIBRARY DESTINATION ${lib_dir} COMPONENT runtime)
endif()
if(TARGET hedgerow_mpi)
  install(TARGETS hedgerow_mpi LIBRARY DESTINATION ${lib_dir} COMPONENT ${mpi_component})
endif()

relative_install_path(bin_to_lib ${bin_dir} ${lib_dir})
set_target_properties(hedgerow_cli PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
install(TARGETS hedgerow_cli RUNTIME DESTINATION ${bin_dir} COMPONENT runtime)

if(SKBUILD)
  # In place of each link, a script.
  foreach(tool ${drop_in_tools})
    install(PROGRAMS cmake/drop-in.sh DESTINATION hedgerow/drop-in RENAME ${tool} COMPONENT runtime)
  endforeach()
  return()
endif()

set(drop_in_dir ${CMAKE_INSTALL_LIBEXECDIR}/hedgerow/drop-in)
relative_install_path(drop_in_to_bin ${drop_in_dir} ${bin_dir})
# These links lead somewhere only once they are installed.
set(staged ${PROJECT_BINARY_DIR}/CMakeFiles/drop-in)
file(MAKE_DIRECTORY ${staged})
foreach(tool ${drop_in_tools})
  file(CREATE_LINK ${drop_in_to_bin}/hedgerow ${staged}/${tool} SYMBOLIC)
  install(FILES ${staged}/${tool} DESTINATION ${drop_in_dir} COMPONENT runtime)
endforeach()

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "The command cannot run here: building without the manual page that it writes")
else()
  add_custom_command(OUTPUT hedgerow.1 COMMAND hedgerow_cli --man > hedgerow.1 DEPENDS hedgerow_cli)
  add_custom_target(hedgerow_manual ALL DEPENDS hedgerow.1)
  install(FILES ${PROJECT_BINARY_DIR}/hedgerow.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1
          COMPONENT runtime)
endif()

install(FILES cli/shell/hedgerow.bash RENAME hedgerow
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT runtime)
install(FILES cli/shell/hedgerow.zsh RENAME _hedgerow
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions COMPONENT runtime)
install(FILES LICENSE NOTICE TYPE DOC COMPONENT runtime)
install(DIRECTORY licenses TYPE DOC COMPONENT runtime)

install(FILES include/hedgerow.h TYPE INCLUDE COMPONENT development)
relative_install_path(pkgconfig_to_include ${lib_dir}/pkgconfig ${CMAKE_INSTALL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/hedgerow.pc.in hedgerow.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/hedgerow.pc DESTINATION ${lib_dir}/pkgconfig
        COMPONENT development)

# A program written against one release works with every later one.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(hedgerow-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/hedgerow-config-version.cmake
        DESTINATION ${lib_dir}/cmake/hedgerow COMPONENT development)
install(EXPORT hedgerow NAMESPACE hedgerow:: FILE hedgerow-targets.cmake
        DESTINATION ${lib_dir}/cmake/hedgerow COMPONENT development)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/hedgerow-config.cmake DESTINATION ${lib_dir}/cmake/hedgerow
        COMPONENT development)

include(${CMAKE_CURRENT_LIST_DIR}/debian.cmake)
