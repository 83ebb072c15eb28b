# The Debian packages that CPack makes. The MPI module has one of its own, so that only those who
# want it need MPI.

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The hedgerow authors" CACHE STRING "The packages' Maintainer field")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian-layout.cmake)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_COMPONENT_RUNTIME_GROUP main)
set(CPACK_COMPONENT_DEVELOPMENT_GROUP main)
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME hedgerow)
set(CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS hedgerow-mpi)
string(CONCAT CPACK_DEBIAN_MAIN_DESCRIPTION
    "Kernel SVMs, linear models, random forests and gradient boosting, as a\n"
    "command and a C library with its header.")

# CPack's own shlibs file would take the modules for libraries.
set(control ${PROJECT_BINARY_DIR}/CMakeFiles/debian)
file(WRITE ${control}/shlibs "libhedgerow ${abi_version} hedgerow (>= ${PROJECT_VERSION})\n")
file(WRITE ${control}/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_MAIN_PACKAGE_CONTROL_EXTRA ${control}/shlibs ${control}/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# The library loads no module of another version.
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "hedgerow (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_MPI_DESCRIPTION "The module that shares hedgerow's work among MPI processes.")

include(CPack)
