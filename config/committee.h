// What the members of a committee agree on before it starts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/crypto.h"
#include "base/types.h"

namespace bowhead {

// The commit rule and the faults to tolerate. What is left out is the most that the rule allows.
struct FaultRequest {
  std::string rule = "mysticeti";
  std::optional<int> byzantine;
  std::optional<int> crash;
  // A rule's own parameter. Only the rule that has it accepts it.
  std::optional<int> wave;         // mahi-mahi
  std::optional<int> link;         // orcaella
  std::optional<int> fast_misses;  // finwhale's p
  std::optional<int> slack;        // the k of both hydrozoans
};

enum class PacemakerKind { kReactive, kViewPace };

struct Parameters {
  FaultRequest faults;
  // Leaders in a round. Without a value, Barnacle adapts the count.
  std::optional<int> leaders;
  // Barnacle's cap on the count; without a value, the size of the committee.
  std::optional<int> leaders_max;
  // Barnacle adds a leader if this share of the expected slots was directly committed.
  int threshold_percent = 96;
  // Rounds between schedule updates; without a value, 64 or as many as `depth` allows.
  std::optional<int> interval;
  // Rounds from the last committed leader down to the floor.
  int depth = 256;
  PacemakerKind pacemaker = PacemakerKind::kReactive;
  Duration timeout = std::chrono::milliseconds(250);
  // An idle committee builds one round in this time.
  Duration heartbeat = std::chrono::seconds(1);
};

struct Member {
  std::string name;
  // Where peers reach it, as host:port. Not part of the chain id, so a validator can move.
  std::string address;
  PublicKey public_key{};
  // The self-signed TLS certificate that peers pin, in PEM.
  std::string certificate;
};

struct Committee {
  Parameters parameters;
  // A validator's id is its position here.
  std::vector<Member> members;
};

}  // namespace bowhead
