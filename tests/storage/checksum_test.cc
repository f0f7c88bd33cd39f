#include <gtest/gtest.h>

#include <boost/crc.hpp>
#include <string>

// Ours on x86-64, and RocksDB's own elsewhere. Stores must read the same with either.
namespace rocksdb::crc32c {
uint32_t Extend(uint32_t crc, const char* data, size_t size);
}

namespace bowhead {
namespace {

TEST(ChecksumTest, IsCrc32cAtEveryLengthAndAlignment) {
  std::string bytes(40000, '\0');
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<char>(i * i / 7);
  for (size_t size = 0; size <= bytes.size(); size += size < 100 ? 1 : 997) {
    boost::crc_optimal<32, 0x1edc6f41, 0xffffffff, 0xffffffff, true, true> expected;
    expected.process_bytes(bytes.data(), size);
    const size_t head = size % 11;
    const uint32_t start = rocksdb::crc32c::Extend(0, bytes.data(), head);
    ASSERT_EQ(rocksdb::crc32c::Extend(start, &bytes[head], size - head), expected.checksum());
  }
}

}  // namespace
}  // namespace bowhead
