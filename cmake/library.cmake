# Makes the static library bowhead_NAME from the sources in the calling folder and its SUBFOLDERS.
function(bowhead_library name)
  cmake_parse_arguments(ARG "" "" "SUBFOLDERS;PUBLIC;PRIVATE" ${ARGN})
  list(TRANSFORM ARG_SUBFOLDERS APPEND /*.cc)
  file(GLOB sources CONFIGURE_DEPENDS *.cc ${ARG_SUBFOLDERS})
  add_library(bowhead_${name} STATIC ${sources})
  target_include_directories(bowhead_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(bowhead_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()

add_custom_target(unit_tests)

# Makes the test program NAME_test from the sources in the calling folder, linked to the remaining
# arguments. Test code itself is barely optimised: it compiles three times as fast.
function(bowhead_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name}_test ${sources})
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  add_dependencies(unit_tests ${name}_test)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()
