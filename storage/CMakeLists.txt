bowhead_library(storage SUBFOLDERS rocks PUBLIC bowhead_consensus
                PRIVATE PkgConfig::rocksdb Threads::Threads)
