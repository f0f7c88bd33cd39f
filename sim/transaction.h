// A simulated client's transaction begins with its ticket, which makes it unique.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "consensus/payload.h"
#include "node/effects.h"

namespace bowhead::sim {

inline Payload Pack(std::string_view transaction) {
  std::string packed;
  AppendTransaction(packed, transaction);
  return {Bytes(std::move(packed)), 1};
}

inline Payload RequestOf(Ticket ticket, size_t bytes) {
  std::string transaction(bytes, '\0');
  for (size_t i = 0; i < sizeof(Ticket); ++i) transaction[i] = static_cast<char>(ticket >> (8 * i));
  return Pack(transaction);
}

// None for an adversary's filler. Tickets count from 1.
inline std::optional<Ticket> TicketOf(std::string_view transaction) {
  Ticket ticket = 0;
  if (transaction.size() < sizeof(Ticket)) return std::nullopt;
  for (size_t i = 0; i < sizeof(Ticket); ++i) {
    ticket |= Ticket{static_cast<uint8_t>(transaction[i])} << (8 * i);
  }
  return ticket == 0 ? std::nullopt : std::optional(ticket);
}

}  // namespace bowhead::sim
