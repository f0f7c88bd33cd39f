// SHA-256 from OpenSSL and Ed25519 from libsodium. Ed25519 libraries disagree on which signatures
// are valid, so no other may be used.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "base/error.h"

struct evp_md_ctx_st;

namespace bowhead {

using Digest = std::array<uint8_t, 32>;
using PublicKey = std::array<uint8_t, 32>;
using KeySeed = std::array<uint8_t, 32>;
using Signature = std::array<uint8_t, 64>;

template <size_t kSize>
std::string_view ViewOf(const std::array<uint8_t, kSize>& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), kSize};
}

// Reads a digest, key or signature. Throws InvalidInput, naming `what`, if the size is wrong.
template <typename Array>
Array ArrayFrom(std::string_view bytes, std::string_view what) {
  Array array;
  if (bytes.size() != array.size()) {
    throw InvalidInput("{} has {} bytes, not {}", what, bytes.size(), array.size());
  }
  std::copy_n(reinterpret_cast<const uint8_t*>(bytes.data()), array.size(), array.begin());
  return array;
}

// Hashes a sequence of values. The tag keeps digests of different kinds of thing apart, and each
// value is delimited, so different sequences never hash the same bytes.
class Hasher {
 public:
  explicit Hasher(std::string_view tag);
  Hasher(const Hasher&) = delete;
  Hasher& operator=(const Hasher&) = delete;
  ~Hasher();

  Hasher& Add(std::string_view bytes);
  Hasher& Add(const Digest& digest);
  Hasher& Add(int64_t number);
  Digest Finish();

 private:
  evp_md_ctx_st* context_;
};

class SigningKey {
 public:
  explicit SigningKey(const KeySeed& seed);
  static KeySeed RandomSeed();

  const PublicKey& public_key() const { return public_key_; }
  Signature Sign(const Digest& digest) const;

 private:
  PublicKey public_key_{};
  std::array<uint8_t, 64> secret_{};
};

bool IsSignedBy(const PublicKey& key, const Digest& digest, const Signature& signature);
// False for a key off the curve or of small order, under which anyone could sign.
bool IsStrongKey(const PublicKey& key);

}  // namespace bowhead
