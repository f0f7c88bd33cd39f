bowhead_library(inspect PUBLIC bowhead_consensus PRIVATE nlohmann_json::nlohmann_json)
