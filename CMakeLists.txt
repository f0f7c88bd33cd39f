cmake_minimum_required(VERSION 3.25)
project(bowhead VERSION 0.1.0 LANGUAGES C CXX)

option(BOWHEAD_TESTS "Build the tests" ON)
set(BOWHEAD_SANITIZE "" CACHE STRING "Sanitizers to build with, as in -fsanitize=")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/library.cmake)

# Each folder may include only those before it.
foreach(folder base proto config consensus pacemaker storage network client inspect node
               node/runtime sim cli)
  add_subdirectory(${folder})
endforeach()

if(BOWHEAD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
  add_subdirectory(fuzz)
endif()

include(cmake/packaging.cmake)
