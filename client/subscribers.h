#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "client/client.h"

namespace bowhead {

// One subscription for each client, which counts the transactions that it reads and drops them.
class Subscribers {
 public:
  enum class Range {
    kLive,  // From the node's next commit on.
    kHeld,  // From the first commit that the node holds to its present one.
  };

  struct Progress {
    int64_t transactions = 0;
    int reading = 0;
    int failed = 0;
  };

  // Throws CallError.
  Subscribers(const std::vector<Client>& clients, Range range);
  ~Subscribers();

  // Summed over all of them.
  Progress progress() const;

 private:
  struct Reader;

  std::vector<std::shared_ptr<Reader>> readers_;
};

}  // namespace bowhead
