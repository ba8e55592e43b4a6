set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS json url)
find_package(CLI11 REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
find_library(PG_QUERY pg_query REQUIRED)
foreach(package cjose hiredis re2)
  pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
endforeach()
set(SPDLOG spdlog::spdlog)
set(TOML tomlplusplus::tomlplusplus)

# Each shared library delays every start of the hook, and must be there wherever the program goes.
# OpenSSL stays shared all the same, for the system's security fixes and its certificates.
string(COMPARE EQUAL "${CMAKE_BUILD_TYPE}" Release is_release)
option(AUTOGATE_STATIC "Link in every library that allows it, except OpenSSL" ${is_release})
if(AUTOGATE_STATIC)
  set(use_archive REPLACE "(cjose|hiredis|jansson|pg_query|re2|sqlite3)\\.so$" "\\1.a")
  foreach(package cjose hiredis re2)
    list(TRANSFORM ${package}_LINK_LIBRARIES ${use_archive} OUTPUT_VARIABLE archives)
    set_property(TARGET PkgConfig::${package} PROPERTY INTERFACE_LINK_LIBRARIES ${archives})
  endforeach()
  list(TRANSFORM PG_QUERY ${use_archive})
  list(TRANSFORM SQLite3_LIBRARIES ${use_archive})
  set_property(TARGET SQLite::SQLite3 PROPERTY IMPORTED_LOCATION ${SQLite3_LIBRARIES})
  # These three have no archive, but work from their headers alone.
  set(SPDLOG spdlog::spdlog_header_only)
  set(TOML "")
  add_compile_definitions(FMT_HEADER_ONLY)
  add_link_options(LINKER:--as-needed LINKER:--gc-sections)
  # Binding the shared C++ library alone takes a seventh of the hook's time.
  add_link_options(-static-libstdc++ -static-libgcc LINKER:-z,pack-relative-relocs)
endif()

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
if(AUTOGATE_SANITIZE STREQUAL "thread")
  add_compile_options(-Wno-tsan) # About Asio's fences; its queues have locks too.
endif()
if(AUTOGATE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
