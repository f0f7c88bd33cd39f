// The settings of one validator, with every file that they name already read.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/crypto.h"
#include "base/limits.h"
#include "base/types.h"
#include "base/validators.h"
#include "config/committee.h"

namespace bowhead {

// One end of a mutually authenticated TLS connection, all in PEM.
struct TlsCredentials {
  std::string authority;
  std::string certificate;
  std::string private_key;
};

struct NodeConfig {
  Committee committee;
  // The member whose public key matches `signing_seed`.
  ValidatorId self;
  KeySeed signing_seed{};
  // In PEM; it belongs to this member's certificate in the committee.
  std::string tls_private_key;

  std::filesystem::path data_directory;
  // Beside the key and outside the store: a lower bound on the highest round signed.
  std::filesystem::path signed_round_file;

  std::string peer_listen;
  std::string client_listen;
  std::string http_listen;
  // Required when `client_listen` is not a loopback address.
  std::optional<TlsCredentials> client_tls;

  uint64_t retain_bytes = 8192 * limits::kMiB;
  uint64_t mempool_bytes = 32 * limits::kMiB;

  // Set on the command line, for one start: the store may be older than what this key has signed,
  // and the peers whose word on that the operator does without.
  bool restored = false;
  AuthorSet without;
};

}  // namespace bowhead
