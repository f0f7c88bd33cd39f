#include "base/bytes.h"

#include <boost/algorithm/hex.hpp>
#include <iterator>

#include "base/error.h"

namespace bowhead {

size_t SizeOf(const Rope& rope) {
  size_t size = 0;
  for (const Bytes& piece : rope) size += piece.size();
  return size;
}

Bytes Flatten(const Rope& rope) {
  if (rope.empty()) return {};
  if (rope.size() == 1) return rope.front();
  std::string whole;
  whole.reserve(SizeOf(rope));
  for (const Bytes& piece : rope) whole += piece.view();
  return Bytes(std::move(whole));
}

std::string ToHex(std::string_view bytes) {
  std::string hex;
  hex.reserve(2 * bytes.size());
  boost::algorithm::hex_lower(bytes, std::back_inserter(hex));
  return hex;
}

std::string FromHex(std::string_view hex) {
  try {
    return boost::algorithm::unhex(std::string(hex));
  } catch (const boost::algorithm::hex_decode_error&) {
    throw InvalidInput("expected pairs of hexadecimal digits");
  }
}

}  // namespace bowhead
