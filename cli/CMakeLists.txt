# `bowhead deploy` carries the alert rules and the dashboard.
set(assets ${PROJECT_SOURCE_DIR}/deploy)
file(READ ${assets}/alerts.yml alert_rules)
file(READ ${assets}/dashboard.json dashboard)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             ${assets}/alerts.yml ${assets}/dashboard.json)
configure_file(deploy_assets.cc.in deploy_assets.cc @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(bowhead ${sources} ${CMAKE_CURRENT_BINARY_DIR}/deploy_assets.cc)
set_source_files_properties(command.cc deploy.cc PROPERTIES
                            COMPILE_DEFINITIONS BOWHEAD_VERSION="${PROJECT_VERSION}")
# Options are parsed once, and CLI11 compiles much faster without optimisation.
set_source_files_properties(command.cc PROPERTIES COMPILE_OPTIONS -O0)

foreach(library config consensus storage network client inspect runtime sim)
  target_link_libraries(bowhead PRIVATE $<TARGET_NAME_IF_EXISTS:bowhead_${library}>)
endforeach()
target_link_libraries(bowhead PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json spdlog::spdlog)
