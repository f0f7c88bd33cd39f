#include "node/runtime/api/submissions.h"

#include <utility>

#include "bowhead/v1/ledger.pb.h"
#include "network/clock.h"

namespace bowhead {
namespace {

constexpr const char* kFull =
    "the mempool is full; try again later, or use SubmitStream, which waits";

size_t WeightOf(const Payload& request) {
  return request.bytes.size() + Submissions::kRequestOverheadBytes;
}

Rope ReceiptFor(const Place& place) {
  v1::Receipt receipt;
  receipt.set_commit_index(place.index.value);
  receipt.set_first_position(place.first_position);
  return {Bytes(receipt.SerializeAsString())};
}

}  // namespace

void Submissions::ServeUnary(const ServerCallPtr& call) {
  const auto session = std::make_shared<Session>(Session{.call = call});
  if (!waiting_.empty()) return Refuse(session, grpc::RESOURCE_EXHAUSTED, kFull);
  ReadNext(session);
}

void Submissions::ServeStream(const ServerCallPtr& call) {
  if (streams_ >= kStreamsMax) {
    return call->Finish(grpc::RESOURCE_EXHAUSTED,
                        fmt::format("{} streams are open, which is the limit", kStreamsMax));
  }
  ++streams_;
  const auto session = std::make_shared<Session>(Session{.call = call, .is_stream = true});
  call->OnEnd([this, session] {
    --streams_;
    waiting_.remove(session);
    session->held.reset();
    TakeHeld();
  });
  ReadNext(session);
}

void Submissions::Settle(std::vector<Outcome> outcomes) {
  if (outcomes.empty()) return;
  thread_.Post([this, outcomes = std::move(outcomes)] {
    const Instant now = Now();
    std::vector<SessionPtr> sessions;
    for (const Outcome& outcome : outcomes) {
      auto entry = taken_.extract(outcome.ticket);
      if (entry.empty()) continue;
      Taken& taken = entry.mapped();
      *taken.outcome = outcome;
      bytes_ -= taken.weight;
      if (outcome.place) events_.committed(now - taken.at);
      if (taken.outcome == &taken.session->outcomes.front()) sessions.push_back(taken.session);
    }
    for (const SessionPtr& session : sessions) Answer(session);
    TakeHeld();
  });
}

void Submissions::ReadNext(const SessionPtr& session) {
  if (session->reading || session->held || session->ending ||
      session->outcomes.size() + session->call->queued() >= kUnansweredPerStreamMax) {
    return;
  }
  session->reading = true;
  session->call->Read([this, session](const std::optional<Bytes>& bytes) {
    session->reading = false;
    OnRequest(session, bytes);
  });
}

void Submissions::OnRequest(const SessionPtr& session, const std::optional<Bytes>& bytes) {
  if (!bytes && session->is_stream) {
    session->ending = Ending{};
    return Answer(session);
  }
  Payload request;
  try {
    request = ParseRequest(bytes.value_or(Bytes()));
  } catch (const InvalidInput& error) {
    return Refuse(session, grpc::INVALID_ARGUMENT, error.what());
  }
  if (waiting_.empty() && HasRoomFor(request)) return Take(session, std::move(request));
  if (!session->is_stream) return Refuse(session, grpc::RESOURCE_EXHAUSTED, kFull);
  if (waiting_.size() >= kPausedStreamsMax) {
    return Refuse(
        session, grpc::RESOURCE_EXHAUSTED,
        fmt::format("the mempool is full, and {} streams wait for it, which is the limit; "
                    "try again later",
                    waiting_.size()));
  }
  session->held = std::move(request);
  waiting_.push_back(session);
}

void Submissions::Refuse(const SessionPtr& session, grpc::StatusCode code,
                         const std::string& cause) {
  ++refused_;
  session->ending = Ending{code, cause};
  Answer(session);
}

bool Submissions::HasRoomFor(const Payload& request) const {
  // However small the bound, any one request fits.
  return bytes_ == 0 || bytes_ + WeightOf(request) <= bytes_max_;
}

void Submissions::Take(const SessionPtr& session, Payload request) {
  const Ticket ticket = next_ticket_++;
  taken_.emplace(ticket,
                 Taken{session, &session->outcomes.emplace_back(), WeightOf(request), Now()});
  bytes_ += WeightOf(request);
  events_.submit(ticket, std::move(request));
  if (!session->is_stream) session->ending = Ending{};
  ReadNext(session);
}

void Submissions::TakeHeld() {
  while (!waiting_.empty() && HasRoomFor(*waiting_.front()->held)) {
    const SessionPtr session = std::move(waiting_.front());
    waiting_.pop_front();
    Payload request = *std::exchange(session->held, std::nullopt);
    if (session->call->open()) Take(session, std::move(request));
  }
}

void Submissions::Answer(const SessionPtr& session) {
  ServerCall& call = *session->call;
  auto& outcomes = session->outcomes;
  for (; !outcomes.empty() && outcomes.front(); outcomes.pop_front()) {
    if (const std::optional<Place>& place = outcomes.front()->place) {
      call.Queue(ReceiptFor(*place));
    } else {
      call.Finish(
          grpc::UNAVAILABLE,
          "the outcome is unknown: the validator fell behind and went on from a checkpoint");
    }
  }
  if (outcomes.empty() && session->ending) {
    return call.Finish(session->ending->code, session->ending->message);
  }
  call.Flush([this, session] { ReadNext(session); });
}

}  // namespace bowhead
