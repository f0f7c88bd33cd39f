#include "client/agreement.h"

#include <algorithm>

namespace bowhead {

Agreement CompareLedgers(
    const std::vector<LedgerHead>& heads,
    const std::function<std::optional<std::string>(int validator, uint64_t index)>& digest_at) {
  Agreement agreement{std::ranges::max(heads, {}, &LedgerHead::index)};
  const LedgerHead& longest = agreement.longest;
  for (const LedgerHead& head : heads) {
    std::optional<std::string> digest = longest.digest;
    if (head.index < longest.index) {
      digest = head.index == 0 ? head.digest : digest_at(longest.validator, head.index);
    }
    if (!digest) {
      agreement.unknown.push_back(head.validator);
    } else {
      (*digest == head.digest ? agreement.agreeing : agreement.differing).push_back(head.validator);
    }
  }
  return agreement;
}

}  // namespace bowhead
