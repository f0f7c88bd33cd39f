// What a stream between validators says before its first message.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "consensus/chain.h"

namespace bowhead {

// Each lane is a connection of its own, so that bulk never delays live.
enum class Lane { kLive, kBulk };
inline constexpr std::array kLanes = {Lane::kLive, Lane::kBulk};

// The sender calls and writes PeerMessages. The receiver writes one empty message, to accept.
inline const char* MethodOf(Lane lane) {
  return lane == Lane::kLive ? "/bowhead.v1.Peer/Live" : "/bowhead.v1.Peer/Bulk";
}

// It travels as the call's metadata.
struct Hello {
  static constexpr char kChainKey[] = "bowhead-chain";
  static constexpr char kSummaryKey[] = "bowhead-summary-bin";
  static constexpr char kProcessKey[] = "bowhead-process";

  std::string chain;
  std::string summary;
  // Random, and different at every start.
  std::string process;
};

Hello NewHello(const Chain& chain);
// What differs between the committees of two validators, in words that suit the logs of both.
std::optional<std::string> Disagreement(ValidatorId one, const Hello& of_one, ValidatorId other,
                                        const Hello& of_other);

// As in "validator 2 (tokyo)".
std::string Describe(const Chain& chain, ValidatorId id);

}  // namespace bowhead
