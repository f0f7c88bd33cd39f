#include "storage/keys.h"

#include <boost/endian/buffers.hpp>
#include <cstring>

#include "base/bytes.h"
#include "storage/damage.h"

namespace bowhead::keys {
namespace {

struct BlockKey {
  Kind kind;
  boost::endian::big_int64_buf_t round;
  boost::endian::big_uint16_buf_t author;
  Digest digest;
};
static_assert(sizeof(BlockKey) == 43);

struct NumberKey {
  Kind kind;
  boost::endian::big_int64_buf_t number;
};
static_assert(sizeof(NumberKey) == 9);

template <typename Key>
std::string Pack(const Key& key) {
  return {reinterpret_cast<const char*>(&key), sizeof key};
}

template <typename Key>
Key Unpack(std::string_view bytes) {
  Key key;
  if (bytes.size() != sizeof key) {
    throw StoreDamage(fmt::format("the key {} has the wrong size", ToHex(bytes)));
  }
  std::memcpy(&key, bytes.data(), bytes.size());
  return key;
}

std::string OfNumber(Kind kind, int64_t number) {
  return Pack(NumberKey{kind, boost::endian::big_int64_buf_t(number)});
}

}  // namespace

std::string Of(Kind kind) { return {static_cast<char>(kind)}; }
std::string EndOf(Kind kind) { return {static_cast<char>(static_cast<char>(kind) + 1)}; }
std::string Of(Kind kind, CommitIndex index) { return OfNumber(kind, index.value); }
std::string Of(Kind kind, ValidatorId author) { return OfNumber(kind, author.value); }
std::string Above(Round round) { return OfNumber(Kind::kBlock, round.value + 1); }
std::string OfConsumer(std::string_view name) { return Of(Kind::kConsumer).append(name); }

std::string Of(const BlockRef& ref) {
  return Pack(BlockKey{Kind::kBlock, boost::endian::big_int64_buf_t(ref.round.value),
                       boost::endian::big_uint16_buf_t(ref.author.value), ref.digest});
}

BlockRef BlockIn(std::string_view key) {
  const auto parts = Unpack<BlockKey>(key);
  return {Round(parts.round.value()), ValidatorId(parts.author.value()), parts.digest};
}

CommitIndex IndexIn(std::string_view key) {
  return CommitIndex(Unpack<NumberKey>(key).number.value());
}

std::string ConsumerIn(std::string_view key) { return std::string(key.substr(1)); }

}  // namespace bowhead::keys
