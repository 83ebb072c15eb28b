file(GLOB sources CONFIGURE_DEPENDS *.c)
# The command uses the public API alone, but spells numbers with the library's own source file.
add_executable(hedgerow_cli ${sources} ../src/core/number.cc)
target_include_directories(hedgerow_cli PRIVATE ../src)
target_link_libraries(hedgerow_cli PRIVATE hedgerow PkgConfig::JSON_C m)
target_link_options(hedgerow_cli PRIVATE -static-libstdc++)
set_target_properties(hedgerow_cli PROPERTIES OUTPUT_NAME hedgerow)
