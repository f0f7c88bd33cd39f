// RocksDB takes a CRC32C of each payload twice, for the log and for the blob file. Debian's build
// does so in software, which costs as much as all the rest of storing it. The dynamic linker
// prefers this definition to the library's. It is weak, so a static RocksDB may keep its own.
#include <nmmintrin.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace {

// The instruction takes three cycles, and one can start in each, so three lanes run side by side.
constexpr size_t kLaneBytes = 512;
constexpr size_t kWordBytes = sizeof(uint64_t);

uint64_t Step(uint64_t state, const char* data) {
  uint64_t word = 0;
  std::memcpy(&word, data, kWordBytes);
  return _mm_crc32_u64(state, word);
}

// What a lane of zeros makes of a state. That is linear, so it is looked up byte by byte.
uint64_t SkipLane(uint64_t state) {
  static const auto kTable = [] {
    std::array<uint32_t, 4 * 256> table{};
    for (size_t entry = 0; entry < table.size(); ++entry) {
      uint64_t skipped = (entry % 256) << (8 * (entry / 256));
      for (size_t at = 0; at < kLaneBytes; at += kWordBytes) skipped = _mm_crc32_u64(skipped, 0);
      table[entry] = skipped;
    }
    return table;
  }();
  return kTable[state & 255] ^ kTable[256 + (state >> 8 & 255)] ^
         kTable[512 + (state >> 16 & 255)] ^ kTable[768 + (state >> 24)];
}

}  // namespace

namespace rocksdb::crc32c {

[[gnu::weak]] uint32_t Extend(uint32_t crc, const char* data, size_t size) {
  uint64_t state = ~crc;
  for (; size >= 3 * kLaneBytes; data += 3 * kLaneBytes, size -= 3 * kLaneBytes) {
    uint64_t second = 0;
    uint64_t third = 0;
    for (size_t at = 0; at < kLaneBytes; at += kWordBytes) {
      state = Step(state, data + at);
      second = Step(second, data + kLaneBytes + at);
      third = Step(third, data + 2 * kLaneBytes + at);
    }
    state = SkipLane(SkipLane(state) ^ second) ^ third;
  }
  for (; size >= kWordBytes; data += kWordBytes, size -= kWordBytes) state = Step(state, data);
  for (; size > 0; ++data, --size) state = _mm_crc32_u8(state, *data);
  return ~static_cast<uint32_t>(state);
}

}  // namespace rocksdb::crc32c
