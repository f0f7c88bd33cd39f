// What a Replica asks of its driver.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "consensus/message.h"
#include "consensus/verdict.h"
#include "node/proposal.h"
#include "storage/records.h"

namespace bowhead {

// Chosen by the driver, to match a request with its outcome.
using Ticket = uint64_t;

struct Place {
  CommitIndex index;
  int64_t first_position = 0;
};

struct Outcome {
  Ticket ticket = 0;
  // None if the outcome is unknown, because the node adopted a checkpoint meanwhile.
  std::optional<Place> place;
};

struct Send {
  AuthorSet to;
  Message message;
};

// The driver sends the peer what Store::Answer gives, or drops the query if the peer asks too much.
struct Serve {
  ValidatorId peer;
  Query query;
};

// A line for the log. What a peer can cause is already limited in rate.
struct Notice {
  enum class Level { kInfo, kWarning };
  Level level = Level::kInfo;
  std::string text;
};

struct Effects {
  // For Persist, in order. A proposal is answered with OnDurable; none follows until then.
  Batch batch;
  std::optional<Proposal> proposal;

  // None of these waits for the disk, and `batch.commits` may be shown to clients at once.
  std::vector<Send> sends;
  std::vector<Serve> serves;
  std::vector<Outcome> outcomes;
  // The slots that were decided, in order.
  std::vector<Verdict> verdicts;
  std::vector<Notice> notices;

  // Call Step again by then.
  Instant wake_at = kNever;
  // If set, the node must stop, for this reason.
  std::optional<std::string> halt;

  void WakeBy(Instant time) { wake_at = std::min(wake_at, time); }
  void Inform(std::string text) { notices.push_back({Notice::Level::kInfo, std::move(text)}); }
  void Warn(std::string text) { notices.push_back({Notice::Level::kWarning, std::move(text)}); }
};

}  // namespace bowhead
