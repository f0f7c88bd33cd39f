#include "tests/support/test_chain.h"

#include <algorithm>
#include <utility>

namespace bowhead {
namespace {

SigningKey KeyOf(int id) { return SigningKey(Hasher("bowhead/test-key").Add(id).Finish()); }

Committee CommitteeOf(int validators, const Parameters& parameters) {
  Committee committee{.parameters = parameters};
  for (int id = 0; id < validators; ++id) {
    committee.members.push_back(
        {.name = fmt::format("node-{}", id), .public_key = KeyOf(id).public_key()});
  }
  return committee;
}

}  // namespace

TestChain::TestChain(int validators, const Parameters& parameters)
    : Chain(CommitteeOf(validators, parameters)) {
  for (int id = 0; id < validators; ++id) keys_.push_back(KeyOf(id));
}

Signer TestChain::SignerOf(ValidatorId id) const {
  return [key = keys_.at(id.value)](const Digest& digest) { return key.Sign(digest); };
}

Parcel TestChain::Block(BlockHeader header, Payload payload) const {
  const Signer sign = SignerOf(header.author);
  return SignBlock(*this, std::move(header), std::move(payload), sign);
}

Parcel TestChain::Skip(const BlockRef& anchor, const BlockRef& target) const {
  return SignSkip(*this, {anchor, target}, SignerOf(anchor.author));
}

Payload Pack(const std::vector<std::string>& transactions) {
  std::string packed;
  for (const std::string& transaction : transactions) AppendTransaction(packed, transaction);
  return {Bytes(std::move(packed)), std::ssize(transactions)};
}

std::vector<std::string> Unpack(const Payload& payload) {
  std::vector<std::string> transactions;
  for (std::string_view rest = payload.bytes.view(); !rest.empty();) {
    transactions.emplace_back(TakeTransaction(rest));
  }
  return transactions;
}

std::string TestCommittee::Name() const {
  const FaultClass x = ResolveFaults(validators, faults);
  std::string name = fmt::format("{}_n{}_f{}_c{}_{}", faults.rule, x.n, x.f, x.c, x.parameter);
  std::ranges::replace(name, '-', '_');
  return name;
}

const std::vector<TestCommittee>& TestCommittees() {
  static const std::vector<TestCommittee> kCommittees{
      {4, {"mysticeti"}},
      {7, {"mysticeti", 1, 1}},
      {8, {"mysticeti"}},
      {4, {"mahi-mahi"}},
      {7, {.rule = "mahi-mahi", .wave = 5}},
      {6, {"odontoceti"}},
      {11, {"odontoceti"}},
      {4, {"orcaella"}},
      {9, {"orcaella"}},
      {10, {.rule = "orcaella", .byzantine = 1, .crash = 1, .link = 4}},
      {3, {"nemo-nemo"}},
      {6, {"nemo-nemo"}},
      {4, {"finwhale"}},
      {7, {"finwhale"}},
      {9, {"finwhale"}},
      {4, {"hydrozoan"}},
      {5, {"hydrozoan", 0, 2}},
      {8, {"hydrozoan", 1, 1}},
      {4, {"optimal-hydrozoan"}},
      {7, {"optimal-hydrozoan", 1, 1}},
      {9, {"optimal-hydrozoan", 2, 0}},
  };
  return kCommittees;
}

}  // namespace bowhead
