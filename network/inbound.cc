#include "network/inbound.h"

#include <algorithm>
#include <utility>

#include "network/clock.h"

namespace bowhead {
namespace {

// A smaller live message is checked where it was read, while it is in the cache: that takes less
// time than two changes of thread.
constexpr size_t kCheckedInPlaceBytesMax = 512 * limits::kKiB;
constexpr size_t kWeightMax = limits::kInboundBytesPerLaneMax;
constexpr unsigned kCheckersMax = 4;

unsigned LiveCheckers() {
  return std::clamp(std::thread::hardware_concurrency() / 2, 1U, kCheckersMax);
}

}  // namespace

Inbound::Inbound(CompletionThread& thread, const Chain& chain, ValidatorId self,
                 std::function<void(Envelope)> deliver)
    : thread_(thread),
      chain_(chain),
      deliver_(std::move(deliver)),
      peers_(chain.size()),
      shares_(chain, self),
      live_checkers_("check-live", LiveCheckers()),
      // Catching up is mostly checking signatures, so it may take every core of a small machine.
      bulk_checkers_("check-bulk", kCheckersMax) {}

bool Inbound::Attach(ValidatorId peer, Lane lane, const std::string& process,
                     const ServerCallPtr& call) {
  Peer& state = peers_[peer.value];
  const auto is_open = [](const Stream& stream) { return stream.call && stream.call->open(); };
  if (process != state.process && std::ranges::any_of(state.streams, is_open)) return false;
  state.process = process;
  Stream& stream = StreamOf(peer, lane);
  if (stream.call) stream.call->Cancel();
  stream.call = call;
  stream.reading = false;
  call->Queue({});
  call->Flush(nullptr);
  ReadNext(peer, lane);
  return true;
}

void Inbound::Allow(ValidatorId peer, bool allowed) {
  peers_[peer.value].allowed = allowed;
  for (const Lane lane : kLanes) ReadNext(peer, lane);
}

void Inbound::Consumed(const Envelope& envelope) {
  const size_t before =
      StreamOf(envelope.from, envelope.lane).unconsumed.fetch_sub(envelope.weight);
  if (before >= kWeightMax && before - envelope.weight < kWeightMax) {
    thread_.Post([this, peer = envelope.from, lane = envelope.lane] { ReadNext(peer, lane); });
  }
}

void Inbound::Stop() {
  live_checkers_.Stop();
  bulk_checkers_.Stop();
}

Inbound::Stream& Inbound::StreamOf(ValidatorId peer, Lane lane) {
  return peers_[peer.value].streams[static_cast<size_t>(lane)];
}

void Inbound::ReadNext(ValidatorId peer, Lane lane) {
  Stream& stream = StreamOf(peer, lane);
  if (!peers_[peer.value].allowed || !stream.call || stream.reading || stream.held ||
      stream.unconsumed >= kWeightMax) {
    return;
  }
  if (const Instant now = Now(); now < shares_.resume_at(peer)) {
    ++peers_[peer.value].counts.throttles;
    log_.Warn(fmt::format("throttle {}", peer.value),
              fmt::format("{} sends more than the protocol needs, so it is read more slowly",
                          Describe(chain_, peer)));
    stream.held = true;
    return thread_.After(shares_.resume_at(peer) - now, [this, &stream, peer, lane] {
      stream.held = false;
      ReadNext(peer, lane);
    });
  }
  stream.reading = true;
  stream.call->Read([this, &stream, peer, lane, call = stream.call](std::optional<Bytes> bytes) {
    if (call != stream.call) return;
    if (!bytes) return call->Finish(grpc::OK, "");
    stream.reading = false;
    OnBytes(peer, lane, *bytes);
  });
}

void Inbound::OnBytes(ValidatorId peer, Lane lane, const Bytes& bytes) {
  peers_[peer.value].counts.bytes += static_cast<int64_t>(bytes.size());
  if (lane == Lane::kLive && bytes.size() <= kCheckedInPlaceBytesMax) {
    return OnChecked(peer, lane, bytes.size(), Check(peer, lane, bytes));
  }
  StreamOf(peer, lane).held = true;
  (lane == Lane::kLive ? live_checkers_ : bulk_checkers_).Post([this, peer, lane, bytes] {
    thread_.Post(
        [this, peer, lane, size = bytes.size(), message = Check(peer, lane, bytes)]() mutable {
          StreamOf(peer, lane).held = false;
          OnChecked(peer, lane, size, std::move(message));
        });
  });
}

std::optional<Message> Inbound::Check(ValidatorId peer, Lane lane, const Bytes& bytes) {
  try {
    Message message = Decode(chain_, bytes);
    if (IsBulk(message) != (lane == Lane::kBulk)) throw InvalidInput("it is on the wrong lane");
    CheckSignatures(chain_, message);
    return message;
  } catch (const InvalidInput& error) {
    ++peers_[peer.value].counts.invalid;
    log_.Warn(fmt::format("invalid {}", peer.value),
              fmt::format("dropped an invalid message from {}: {}", Describe(chain_, peer),
                          ForLog(error.what())));
    return std::nullopt;
  }
}

void Inbound::OnChecked(ValidatorId peer, Lane lane, size_t bytes, std::optional<Message> message) {
  shares_.OnReceived(peer, message ? &*message : nullptr, bytes, Now());
  if (message) {
    // One limit then bounds both the bytes and the messages.
    const size_t weight = bytes + kWeightMax / kMessagesPerLaneMax;
    StreamOf(peer, lane).unconsumed += weight;
    deliver_({.from = peer, .message = std::move(*message), .lane = lane, .weight = weight});
  }
  ReadNext(peer, lane);
}

}  // namespace bowhead
