# What `cmake --install` puts where. Every path inside the result is relative, so it can be moved.

if(SKBUILD)
  # A wheel keeps the compiled files in one folder of the package, and cannot hold symbolic links.
  set(bin_dir hedgerow/native)
  set(lib_dir hedgerow/native)
  set_target_properties(hedgerow PROPERTIES VERSION ${PROJECT_VERSION_MAJOR})
  set(namelink NAMELINK_SKIP)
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
endif()

function(relative_install_path variable from to)
  cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from} OUTPUT_VARIABLE path)
  set(${variable} ${path} PARENT_SCOPE)
endfunction()

install(TARGETS hedgerow LIBRARY DESTINATION ${lib_dir} COMPONENT runtime ${namelink})
# The library looks for its modules beside itself.
foreach(module hedgerow_cuda hedgerow_mpi)
  if(TARGET ${module})
    install(TARGETS ${module} LIBRARY DESTINATION ${lib_dir} COMPONENT runtime)
  endif()
endforeach()

relative_install_path(bin_to_lib ${bin_dir} ${lib_dir})
set_target_properties(hedgerow_cli PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
install(TARGETS hedgerow_cli RUNTIME DESTINATION ${bin_dir} COMPONENT runtime)

if(NOT SKBUILD)
  set(drop_in_dir ${CMAKE_INSTALL_LIBEXECDIR}/hedgerow/drop-in)
  relative_install_path(drop_in_to_bin ${drop_in_dir} ${bin_dir})
  # These links lead somewhere only once they are installed.
  set(staged ${PROJECT_BINARY_DIR}/CMakeFiles/drop-in)
  file(MAKE_DIRECTORY ${staged})
  foreach(tool ${drop_in_tools})
    file(CREATE_LINK ${drop_in_to_bin}/hedgerow ${staged}/${tool} SYMBOLIC)
    install(FILES ${staged}/${tool} DESTINATION ${drop_in_dir} COMPONENT runtime)
  endforeach()

  relative_install_path(pkgconfig_to_include ${lib_dir}/pkgconfig ${CMAKE_INSTALL_INCLUDEDIR})
  configure_file(${CMAKE_CURRENT_LIST_DIR}/hedgerow.pc.in hedgerow.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/hedgerow.pc DESTINATION ${lib_dir}/pkgconfig
          COMPONENT development)
  install(FILES include/hedgerow.h TYPE INCLUDE COMPONENT development)
endif()

if(SKBUILD)
  # In place of each link, a script.
  foreach(tool ${drop_in_tools})
    install(PROGRAMS cmake/drop-in.sh DESTINATION hedgerow/drop-in RENAME ${tool} COMPONENT runtime)
  endforeach()
endif()
