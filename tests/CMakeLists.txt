# One test program per source folder, from the files under the same path here.
function(autogate_tests folder)
  cmake_path(GET folder FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE ${name} GTest::gmock_main rapidcheck)
  target_compile_definitions(${name}_tests PRIVATE AUTOGATE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1" TIMEOUT 600)
endfunction()

# One program per file: bench/NAME.cpp is bench_NAME, fuzz/NAME.cpp is fuzz_NAME.
function(autogate_programs folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_custom_target(${folder})
  foreach(source ${sources})
    cmake_path(GET source STEM name)
    add_executable(${folder}_${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${folder}_${name} PRIVATE clients ${ARGN})
    target_compile_definitions(${folder}_${name} PRIVATE
                               AUTOGATE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    add_dependencies(${folder} ${folder}_${name})
  endforeach()
endfunction()

autogate_programs(fuzz -fsanitize=fuzzer)
autogate_programs(bench)

find_package(GTest CONFIG REQUIRED)
foreach(folder mcp policy config gateway/store gateway/models gateway/gate gateway/routing
               gateway/clients gateway/team gateway/cli)
  autogate_tests(${folder})
endforeach()
