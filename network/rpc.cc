#include "network/rpc.h"

#include <absl/synchronization/mutex.h>
#include <grpc/compression.h>
#include <grpc/grpc.h>

#include <cstdlib>
#include <vector>

namespace bowhead {
namespace {

// Sharing a piece costs two allocations, which is more than copying this much.
constexpr size_t kCopiedBytesMax = 256;

grpc::Slice ToSlice(const Bytes& piece) {
  if (piece.size() <= kCopiedBytesMax) return {piece.view().data(), piece.size()};
  return {const_cast<char*>(piece.view().data()), piece.size(),
          [](void* owner) { delete static_cast<Bytes*>(owner); }, new Bytes(piece)};
}

}  // namespace

void PrepareGrpc() {
  setenv("GRPC_VERBOSITY", "NONE", /*replace=*/0);
  // Only with this engine does one polling thread serve every socket of the process.
  setenv("GRPC_POLL_STRATEGY", "epoll1", /*replace=*/1);
  // Debian builds Abseil for debugging, which makes each of gRPC's locks search a graph.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
}

grpc::ChannelArguments SafeChannelArguments() {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_CHANNELZ, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  // A compressed message would inflate with no cap.
  arguments.SetInt(GRPC_COMPRESSION_CHANNEL_ENABLED_ALGORITHMS_BITSET, 1 << GRPC_COMPRESS_NONE);
  arguments.SetInt(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // Despite its name, this is the connect timeout.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 5000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveTime.count());
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepaliveTimeout.count());
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  return arguments;
}

grpc::ByteBuffer ToBuffer(const Rope& rope) {
  std::vector<grpc::Slice> slices;
  slices.reserve(rope.size());
  for (const Bytes& piece : rope) {
    if (!piece.empty()) slices.push_back(ToSlice(piece));
  }
  return {slices.data(), slices.size()};
}

grpc::ByteBuffer ToBuffer(const std::string& bytes) {
  const grpc::Slice slice(bytes);
  return {&slice, 1};
}

Bytes ToBytes(const grpc::ByteBuffer& buffer) {
  std::vector<grpc::Slice> slices;
  if (!buffer.Dump(&slices).ok()) return {};
  std::string whole;
  whole.reserve(buffer.Length());
  for (const grpc::Slice& slice : slices) {
    whole.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
  }
  return Bytes(std::move(whole));
}

}  // namespace bowhead
