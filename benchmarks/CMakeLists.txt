# Built only on request: `ninja bowhead_benchmarks`.
find_package(benchmark QUIET)
if(benchmark_FOUND)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_executable(bowhead_benchmarks EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(bowhead_benchmarks PRIVATE bowhead_sim bowhead_inspect bowhead_test_support
                                                   benchmark::benchmark_main)
endif()
