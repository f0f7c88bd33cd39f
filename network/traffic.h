#pragma once

#include <cstdint>

namespace bowhead {

// What has passed between this process and one peer.
struct Traffic {
  int64_t sent_bytes = 0;
  int64_t received_bytes = 0;
  // Messages that the peer did not read in time.
  int64_t dropped = 0;
  int64_t invalid = 0;
  // Pauses in reading, because the peer was over its share of work.
  int64_t throttles = 0;
};

}  // namespace bowhead
