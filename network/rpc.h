// The gRPC plumbing that validators and clients share. Calls are made on raw buffers, so that
// payloads are never copied into generated objects.
#pragma once

#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/channel_arguments.h>

#include <chrono>

#include "base/bytes.h"

namespace bowhead {

// A silent connection is probed after the first, and closed if the second passes with no answer.
inline constexpr std::chrono::milliseconds kKeepaliveTime{2000};
inline constexpr std::chrono::milliseconds kKeepaliveTimeout{3000};

// Call it before any other use of gRPC and before starting a thread. It silences gRPC's own log,
// which has no rate limit, unless GRPC_VERBOSITY is set.
void PrepareGrpc();

// For a channel with a connection of its own: no proxy, compression or retries, a short reconnect
// back-off, and keepalive.
grpc::ChannelArguments SafeChannelArguments();

// Shares all but small pieces.
grpc::ByteBuffer ToBuffer(const Rope& rope);
grpc::ByteBuffer ToBuffer(const std::string& bytes);
// Makes one contiguous copy, which holds on to none of gRPC's read buffers.
Bytes ToBytes(const grpc::ByteBuffer& buffer);

}  // namespace bowhead
