#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace bowhead {

// The end of one validator's ledger.
struct LedgerHead {
  int validator = 0;
  uint64_t index = 0;
  std::string digest;
};

struct Agreement {
  LedgerHead longest;
  // The validators whose ledgers are a prefix of the longest, that one included; those whose
  // ledgers are not; and those that end where the longest has been pruned.
  std::vector<int> agreeing;
  std::vector<int> differing;
  std::vector<int> unknown;
};

// Digests are chained, so one at each head speaks for all before it. `heads` is not empty, and
// `digest_at` gives nothing for a commit that the validator no longer holds.
Agreement CompareLedgers(
    const std::vector<LedgerHead>& heads,
    const std::function<std::optional<std::string>(int validator, uint64_t index)>& digest_at);

}  // namespace bowhead
