// How RocksDB is set up. Only files in this folder include it.
#pragma once

#include <rocksdb/db.h>

#include <vector>

namespace bowhead {

rocksdb::DBOptions DatabaseOptions();
// In the order of Engine::Table.
std::vector<rocksdb::ColumnFamilyDescriptor> TableDescriptors();

}  // namespace bowhead
