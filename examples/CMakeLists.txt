find_package(ZLIB REQUIRED)
add_executable(fashion_mnist fashion_mnist.c)
target_link_libraries(fashion_mnist PRIVATE hedgerow ZLIB::ZLIB)

add_executable(serve serve.c)
target_link_libraries(serve PRIVATE hedgerow)
