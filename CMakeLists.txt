cmake_minimum_required(VERSION 3.25)
project(bowhead VERSION 0.1.0 LANGUAGES C CXX)

option(BOWHEAD_TESTS "Build the tests" ON)
set(BOWHEAD_SANITIZE "" CACHE STRING "Sanitizers to build with, as in -fsanitize=")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/library.cmake)

if(BOWHEAD_TESTS)
  enable_testing()
endif()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt node/*/CMakeLists.txt)
# Each folder may include only those before it.
foreach(folder base proto config consensus pacemaker storage network client inspect node
               node/runtime sim cli tests benchmarks fuzz)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

include(cmake/packaging.cmake OPTIONAL)
