file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(hedgerow_cli ${sources})
target_link_libraries(hedgerow_cli PRIVATE hedgerow PkgConfig::JSON_C m)
set_target_properties(hedgerow_cli PROPERTIES OUTPUT_NAME hedgerow)
