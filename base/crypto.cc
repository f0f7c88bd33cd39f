#include "base/crypto.h"

#include <openssl/evp.h>
#include <sodium.h>

#include <boost/endian/buffers.hpp>
#include <new>

namespace bowhead {
namespace {

const EVP_MD* Sha256() {
  static const EVP_MD* const kAlgorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  return kAlgorithm;
}

void StartSodium() {
  static const bool kStarted = sodium_init() >= 0;
  if (!kStarted) throw Error("libsodium cannot start");
}

}  // namespace

Hasher::Hasher(std::string_view tag) : context_(EVP_MD_CTX_new()) {
  if (context_ == nullptr) throw std::bad_alloc();
  if (EVP_DigestInit_ex(context_, Sha256(), nullptr) != 1) {
    EVP_MD_CTX_free(context_);
    throw Error("OpenSSL offers no SHA-256");
  }
  Add(tag);
}

Hasher::~Hasher() { EVP_MD_CTX_free(context_); }

Hasher& Hasher::Add(std::string_view bytes) {
  Add(static_cast<int64_t>(bytes.size()));
  EVP_DigestUpdate(context_, bytes.data(), bytes.size());
  return *this;
}

Hasher& Hasher::Add(const Digest& digest) {
  EVP_DigestUpdate(context_, digest.data(), digest.size());
  return *this;
}

Hasher& Hasher::Add(int64_t number) {
  const boost::endian::big_int64_buf_t bytes(number);
  EVP_DigestUpdate(context_, bytes.data(), sizeof bytes);
  return *this;
}

Digest Hasher::Finish() {
  Digest digest;
  EVP_DigestFinal_ex(context_, digest.data(), nullptr);
  return digest;
}

SigningKey::SigningKey(const KeySeed& seed) {
  StartSodium();
  crypto_sign_seed_keypair(public_key_.data(), secret_.data(), seed.data());
}

KeySeed SigningKey::RandomSeed() {
  StartSodium();
  KeySeed seed;
  randombytes_buf(seed.data(), seed.size());
  return seed;
}

Signature SigningKey::Sign(const Digest& digest) const {
  Signature signature;
  crypto_sign_detached(signature.data(), nullptr, digest.data(), digest.size(), secret_.data());
  return signature;
}

bool IsSignedBy(const PublicKey& key, const Digest& digest, const Signature& signature) {
  StartSodium();
  return crypto_sign_verify_detached(signature.data(), digest.data(), digest.size(), key.data()) ==
         0;
}

bool IsStrongKey(const PublicKey& key) {
  StartSodium();
  return crypto_core_ed25519_is_valid_point(key.data()) == 1;
}

}  // namespace bowhead
