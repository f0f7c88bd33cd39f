bowhead_library(sim SUBFOLDERS adversaries checkers PUBLIC bowhead_node PRIVATE bowhead_config Threads::Threads)
