file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(bowhead ${sources})
set_source_files_properties(command.cc deploy.cc PROPERTIES
                            COMPILE_DEFINITIONS BOWHEAD_VERSION="${PROJECT_VERSION}")
# Options are parsed once, and CLI11 compiles in half the time without optimisation.
set_source_files_properties(command.cc PROPERTIES COMPILE_OPTIONS -O0)

foreach(library base proto config consensus pacemaker storage network client inspect node runtime
                node_runtime sim)
  target_link_libraries(bowhead PRIVATE $<TARGET_NAME_IF_EXISTS:bowhead_${library}>)
endforeach()
target_link_libraries(bowhead PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json spdlog::spdlog)
