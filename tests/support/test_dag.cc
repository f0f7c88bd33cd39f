#include "tests/support/test_dag.h"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <utility>

namespace bowhead {
namespace {

constexpr int kPrimesMax = 3;

std::vector<std::string> Split(std::string_view text, const char* separators) {
  std::vector<std::string> parts;
  boost::split(parts, text, boost::is_any_of(separators));
  std::erase(parts, "");
  return parts;
}

}  // namespace

TestDag::TestDag(const TestChain& chain, std::string_view text)
    : chain_(&chain), authors_(chain.everyone()) {
  for (const ValidatorId id : authors_) refs_[Name({id}, round_)] = chain.Genesis(id);
  Add(text);
}

TestDag& TestDag::Add(std::string_view text, int times) {
  for (int i = 0; i < times; ++i) {
    for (const std::string& line : Split(text, "|\n")) {
      const std::vector<std::string> words = Split(line, " ");
      if (words.empty()) continue;
      ++round_;
      const AuthorSet below = std::exchange(authors_, {});
      for (const std::string& word : words) AddWord(word, below, authors_);
    }
  }
  return *this;
}

std::vector<TestDag::Builder> TestDag::Builders(std::string_view list,
                                                const AuthorSet& everyone) const {
  std::vector<Builder> builders;
  if (list == "*" || list.starts_with('-')) {
    AuthorSet rest = everyone;
    for (const Builder& left_out : Builders(list.substr(1), {})) rest.Erase(left_out.author);
    for (const ValidatorId id : rest) builders.push_back({id});
    return builders;
  }
  for (const char letter : list) {
    if (letter == '\'' && !builders.empty() && builders.back().primes < kPrimesMax) {
      ++builders.back().primes;
    } else if (letter >= 'a' && letter < 'a' + chain_->size()) {
      builders.push_back({ValidatorId(letter - 'a')});
    } else {
      throw Error("\"{}\" is not a list of validators", list);
    }
  }
  return builders;
}

void TestDag::AddWord(std::string_view word, const AuthorSet& below, AuthorSet& built) {
  const std::vector<std::string> terms = Split(word, "+");
  const std::vector<std::string> sides = Split(terms.at(0), ":");
  const bool named = sides.size() > 1 && !sides[1].starts_with('-');
  for (const Builder& builder : Builders(sides.at(0), chain_->everyone())) {
    BlockHeader header{.round = round_, .author = builder.author};
    bool has_own = false;
    for (const Builder& parent : Builders(sides.size() > 1 ? sides[1] : "*", below)) {
      if (parent.author == builder.author && !named) continue;
      has_own |= parent.author == builder.author;
      header.parents.push_back(Ref(Name(parent, round_ - 1)));
    }
    if (!has_own) {
      const bool goes_on = refs_.contains(Name(builder, round_ - 1));
      header.parents.push_back(Ref(Name(goes_on ? builder : Builder{builder.author}, round_ - 1)));
    }
    std::ranges::sort(header.parents);
    for (size_t i = 1; i < terms.size(); ++i) header.late.push_back(Ref(terms[i]));
    AddBlock(builder, std::move(header));
    if (builder.primes == 0) built.Insert(builder.author);
  }
}

void TestDag::AddBlock(const Builder& builder, BlockHeader header) {
  const std::string name = Name(builder, round_);
  const Payload payload = Pack({name});
  // Tries timestamps until the digest falls in the quarter of all digests that the primes pick.
  const Signer blank = [](const Digest&) { return Signature{}; };
  header.timestamp = WallTime(std::chrono::seconds(round_.value));
  while (SignBlock(*chain_, header, payload, blank).message->digest[0] / 64 != builder.primes) {
    header.timestamp += std::chrono::milliseconds(1);
  }
  parcels_.push_back(chain_->Block(std::move(header), payload));
  if (!refs_.emplace(name, parcels_.back().message->top).second) {
    throw Error("{} is built twice", name);
  }
}

std::string TestDag::Name(const Builder& builder, Round round) {
  return fmt::format("{:c}{}{}", 'a' + builder.author.value, round.value,
                     std::string(builder.primes, '\''));
}

const Parcel& TestDag::operator[](std::string_view name) const {
  const auto parcel =
      std::ranges::find(parcels_, Ref(name), [](const Parcel& x) { return x.message->top; });
  if (parcel == parcels_.end()) throw Error("{} is of round 0, which nobody signs", name);
  return *parcel;
}

BlockRef TestDag::Ref(std::string_view name) const {
  const auto found = refs_.find(name);
  if (found == refs_.end()) throw Error("there is no block {}", name);
  return found->second;
}

std::string TestDag::NameOf(const BlockRef& ref) const {
  const int primes = ref.round == Round(0) ? 0 : ref.digest[0] / 64;
  const std::string name = Name({ref.author, primes}, ref.round);
  const auto found = refs_.find(name);
  return found != refs_.end() && found->second == ref ? name : Name({ref.author}, ref.round) + "?";
}

void TestDag::InsertInto(Dag& dag) const {
  for (const Parcel& parcel : parcels_) {
    if (!dag.Satisfies(parcel.message->top)) InsertBlock(dag, parcel);
  }
}

const Vertex& InsertBlock(Dag& dag, const Parcel& parcel) {
  const BlockHeader& header = *parcel.message->block();
  return dag.Insert({.ref = parcel.message->top,
                     .parents = dag.Resolve(header.parents),
                     .timestamp = header.timestamp,
                     .origin = parcel.message,
                     .payload = parcel.payload});
}

}  // namespace bowhead
