bowhead_library(storage SUBFOLDERS rocks PUBLIC bowhead_consensus
                PRIVATE PkgConfig::rocksdb Threads::Threads)

# Only RocksDB calls it, so the linker would not take it from an archive.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_library(bowhead_crc32c OBJECT crc32c/extend.cc)
  target_compile_options(bowhead_crc32c PRIVATE -msse4.2)
  target_link_libraries(bowhead_storage INTERFACE $<TARGET_OBJECTS:bowhead_crc32c>)
  add_dependencies(bowhead_storage bowhead_crc32c)
endif()
