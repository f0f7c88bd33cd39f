// A validator's private keys. No message quotes what these files hold.
#pragma once

#include <filesystem>
#include <string>

#include "base/crypto.h"

namespace bowhead {

// The Ed25519 seed in hex, and the P-256 key in PEM.
inline constexpr const char* kSigningKeyFile = "signing.key";
inline constexpr const char* kTlsKeyFile = "tls.key";

// Throws UsageError.
KeySeed ReadSigningKey(const std::filesystem::path& path);
std::string FormatSigningKey(const KeySeed& seed);

}  // namespace bowhead
