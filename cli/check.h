// A committee as operators compare it.
#pragma once

#include <string>

#include "cli/output.h"
#include "consensus/chain.h"

namespace bowhead {

std::string DescribeChain(const Chain& chain);
Json ChainJson(const Chain& chain);

}  // namespace bowhead
