file(GLOB sources CONFIGURE_DEPENDS *.c dropin/*.c page/*.c)
# The command uses the public API alone, but spells numbers with the library's own source file.
add_executable(hedgerow_cli ${sources} ../src/core/number.cc)
target_include_directories(hedgerow_cli PRIVATE ../src)
target_link_libraries(hedgerow_cli PRIVATE hedgerow PkgConfig::JSON_C m)
target_link_options(hedgerow_cli PRIVATE -static-libstdc++)
set_target_properties(hedgerow_cli PROPERTIES OUTPUT_NAME hedgerow)

# The command acts as each of these when it is started under that name. The links have a folder of
# their own, so that they shadow the originals only for those who put it on their PATH.
set(drop_in_tools svm-train svm-predict svm-scale liblinear-train liblinear-predict
                  thundersvm-train thundersvm-predict)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/drop-in)
foreach(tool ${drop_in_tools})
  file(CREATE_LINK ../hedgerow ${PROJECT_BINARY_DIR}/drop-in/${tool} SYMBOLIC)
endforeach()
set(drop_in_tools ${drop_in_tools} PARENT_SCOPE)
