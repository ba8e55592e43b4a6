cmake_minimum_required(VERSION 3.22)
project(autogate VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Boost's headers cost more to compile than our code, so each folder is one translation unit.
option(CMAKE_UNITY_BUILD "Compile each folder as one unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

option(AUTOGATE_TESTS "Build the tests and benchmarks" OFF)
option(AUTOGATE_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
set(AUTOGATE_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

include(cmake/dependencies.cmake)
include(cmake/folders.cmake)

autogate_folder(mcp LINKS Boost::json Boost::url OpenSSL::SSL ${SPDLOG} Threads::Threads)
autogate_folder(policy LINKS Boost::json Boost::url OpenSSL::Crypto PkgConfig::re2 ${PG_QUERY}
                             Threads::Threads)
autogate_folder(config LINKS policy)
autogate_folder(gateway/store LINKS config mcp SQLite::SQLite3 PkgConfig::hiredis)
autogate_folder(gateway/models LINKS store)
autogate_folder(gateway/gate LINKS models)
autogate_folder(gateway/routing LINKS gate)
autogate_folder(gateway/clients LINKS routing ${TOML})
autogate_folder(gateway/team LINKS clients PkgConfig::cjose)
autogate_folder(gateway/cli LINKS team CLI11::CLI11)

add_executable(autogate gateway/cli/main.cpp)
target_link_libraries(autogate PRIVATE cli)
include(cmake/package.cmake)

if(AUTOGATE_TESTS OR AUTOGATE_FUZZ)
  enable_testing()
  add_subdirectory(tests)
endif()
