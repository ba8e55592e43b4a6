set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS json url)
find_package(CLI11 REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
find_library(PG_QUERY pg_query REQUIRED)
foreach(package cjose hiredis re2)
  pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
endforeach()

add_compile_definitions(
  AUTOGATE_VERSION="${PROJECT_VERSION}"
  BOOST_ASIO_NO_DEPRECATED
  BOOST_ASIO_SEPARATE_COMPILATION
  # A call nests about this many coroutines; with Asio's default of 2 most frames are allocated.
  BOOST_ASIO_RECYCLING_ALLOCATOR_CACHE_SIZE=16)

if(AUTOGATE_SANITIZE)
  add_compile_options(-fsanitize=${AUTOGATE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${AUTOGATE_SANITIZE})
endif()
if(AUTOGATE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
