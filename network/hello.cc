#include "network/hello.h"

#include <fmt/format.h>

#include <iterator>
#include <set>
#include <sstream>

#include "base/bytes.h"
#include "network/log.h"

namespace bowhead {
namespace {

constexpr size_t kChainDigitsShown = 16;

std::set<std::string> Words(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::string OnlyIn(const Hello& hello, const Hello& other) {
  std::set<std::string> words = Words(hello.summary);
  for (const std::string& word : Words(other.summary)) words.erase(word);
  words.insert("chain=" + hello.chain.substr(0, kChainDigitsShown));
  return ForLog(fmt::format("{}", fmt::join(words, " ")));
}

}  // namespace

Hello NewHello(const Chain& chain) {
  return {.chain = ToHex(ViewOf(chain.id())),
          .summary = chain.summary(),
          .process = ToHex(ViewOf(SigningKey::RandomSeed()))};
}

std::optional<std::string> Disagreement(ValidatorId one, const Hello& of_one, ValidatorId other,
                                        const Hello& of_other) {
  if (of_one.chain == of_other.chain) return std::nullopt;
  return fmt::format(
      "the committees differ in their {}: validator {} has {}, and validator {} has {}; give both "
      "the same committee file",
      of_one.summary == of_other.summary ? "members' keys" : "parameters", one.value,
      OnlyIn(of_one, of_other), other.value, OnlyIn(of_other, of_one));
}

std::string Describe(const Chain& chain, ValidatorId id) {
  return fmt::format("validator {} ({})", id.value, ForLog(chain.member(id).name));
}

}  // namespace bowhead
