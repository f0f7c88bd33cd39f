// The bounds that validators must agree on, or that several parts share. docs/limits.md lists all.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bowhead::limits {

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;

// The committee.
inline constexpr int kValidatorsMax = 128;
inline constexpr int kDepthMax = 4096;
// Rounds, indexes and timestamps stay far from overflow, and exact in JSON.
inline constexpr int64_t kOrdinalMax = int64_t{1} << 52;

// Transactions and blocks.
inline constexpr size_t kTransactionBytesMax = 256 * kKiB;
inline constexpr size_t kRequestBytesMax = 2 * kMiB;
inline constexpr int64_t kRequestTransactionsMax = 256 * 1024;
inline constexpr size_t kPayloadBytesMax = 4 * kMiB;
inline constexpr int64_t kPayloadTransactionsMax = 1024 * 1024;

// Messages between peers.
inline constexpr size_t kFetchReferencesMax = 256;
inline constexpr int64_t kFetchRoundsMax = 1024;
// A reply ends with the block that takes it past either of these.
inline constexpr size_t kReplyBytesMax = 4 * kMiB;
inline constexpr size_t kReplyBlocksMax = 1024;
inline constexpr size_t kAttestationsMax = 4;
inline constexpr size_t kPeerMessageBytesMax = 32 * kMiB;

// Blocks that wait for their history.
inline constexpr int64_t kRoundsAheadMax = 512;
inline constexpr size_t kWaitingBytesPerSponsorMax = 24 * kMiB;

// Queues in the runtime.
inline constexpr size_t kOutboundBytesPerLaneMax = 32 * kMiB;
inline constexpr size_t kInboundBytesPerLaneMax = 8 * kMiB;
inline constexpr size_t kUnwrittenBytesMax = 64 * kMiB;
inline constexpr int kQueriesPerPeerMax = 4;

// Clients.
inline constexpr int kClientConnectionsMax = 2048;
inline constexpr int kClientCallsMax = 16384;
inline constexpr int kSubscribersMax = 256;
inline constexpr size_t kConsumersMax = 256;
inline constexpr size_t kConsumerNameBytesMax = 128;

}  // namespace bowhead::limits
