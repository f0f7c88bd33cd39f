// Replies to peers' queries, within the limits on replies.
#pragma once

#include <cstddef>

#include "consensus/message.h"
#include "storage/reader.h"

namespace bowhead {

// A reply also ends after this many rows, even if the peer knew them all.
inline constexpr size_t kReplyRowsMax = 16384;

Fetched AnswerFetch(const Reader& reader, Round horizon, const Fetch& fetch);
CheckpointOffer OfferCheckpoints(const Reader& reader, const CheckpointQuery& query);

}  // namespace bowhead
