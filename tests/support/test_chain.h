// A committee whose keys follow from the validators' ids, so that a test can sign as anyone.
#pragma once

#include <string>
#include <vector>

#include "consensus/chain.h"
#include "consensus/signed.h"

namespace bowhead {

class TestChain : public Chain {
 public:
  explicit TestChain(int validators = 4, const Parameters& parameters = {});

  // It may outlive the chain.
  Signer SignerOf(ValidatorId id) const;
  // Signed by the author. Neither checks what it signs.
  Parcel Block(BlockHeader header, Payload payload = {}) const;
  Parcel Skip(const BlockRef& anchor, const BlockRef& target) const;

 private:
  std::vector<SigningKey> keys_;
};

Payload Pack(const std::vector<std::string>& transactions);
std::vector<std::string> Unpack(const Payload& payload);

struct TestCommittee {
  int validators = 0;
  FaultRequest faults;

  // Fit to name a parameterised test.
  std::string Name() const;
};

// Every rule, at its smallest size and at sizes where its thresholds fall differently.
const std::vector<TestCommittee>& TestCommittees();

}  // namespace bowhead
