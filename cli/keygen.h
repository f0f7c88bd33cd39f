#pragma once

#include <filesystem>
#include <string>

#include "config/address.h"
#include "config/committee.h"

namespace bowhead {

// A validator with fresh keys, of which nothing is on disk yet.
class NewValidator {
 public:
  NewValidator(std::string name, const Address& address);

  const Member& member() const { return member_; }

  // Throws UsageError if Write would replace something.
  static void RequireRoom(const std::filesystem::path& directory);
  // Writes the keys, the empty store, the member file and node.toml.
  void Write(const std::filesystem::path& directory, const std::string& node_file) const;

 private:
  KeySeed seed_ = SigningKey::RandomSeed();
  std::string tls_key_;
  Member member_;
};

}  // namespace bowhead
