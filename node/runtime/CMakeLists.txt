bowhead_library(runtime SUBFOLDERS api http
                PUBLIC bowhead_node bowhead_network
                PRIVATE bowhead_inspect PkgConfig::prometheus nlohmann_json::nlohmann_json)
