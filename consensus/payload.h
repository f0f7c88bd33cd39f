// Transactions stay packed from the client's request to the block, the disk and the subscriber, in
// the wire format of `repeated bytes transactions = 1`. Joining two packs is concatenation.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/crypto.h"

namespace bowhead {

struct Payload {
  Bytes bytes;
  int64_t count = 0;
};

// Checks a block's payload against the format and the limits. Throws InvalidInput.
Payload ParsePayload(Bytes bytes);
// Checks the wire bytes of a SubmitRequest likewise, and drops fields that it does not know.
Payload ParseRequest(Bytes bytes);

Digest PayloadDigest(const Payload& payload);

void AppendTransaction(std::string& packed, std::string_view transaction);
// Removes the first transaction from `packed`, and returns it. Throws InvalidInput.
std::string_view TakeTransaction(std::string_view& packed);

}  // namespace bowhead
