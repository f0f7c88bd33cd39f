#include "cli/load.h"

#include "base/bytes.h"
#include "config/committee_file.h"
#include "config/node_file.h"

namespace bowhead {
namespace {

void CheckChain(const Committee& committee) { const Chain chain(committee); }

}  // namespace

Chain LoadChain(const std::filesystem::path& committee_file) {
  return Chain(ReadCommitteeFile(committee_file, CheckChain));
}

NodeConfig LoadNode(const std::filesystem::path& node_file) {
  return ReadNodeFile(node_file, CheckChain);
}

// Whoever assembles the file could search for two committees with the same short id, so it keeps
// 128 bits.
std::string ShortChainId(const Chain& chain) { return ToHex(ViewOf(chain.id()).substr(0, 16)); }

}  // namespace bowhead
