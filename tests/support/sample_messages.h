#pragma once

#include <vector>

#include "consensus/message.h"
#include "tests/support/test_chain.h"

namespace bowhead {

// Valid messages of every kind, with every field set, for a chain of at least four validators.
std::vector<Message> SampleMessages(const TestChain& chain);

}  // namespace bowhead
