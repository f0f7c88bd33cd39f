#include "tests/network/endpoint.h"

#include <spdlog/sinks/ringbuffer_sink.h>
#include <spdlog/spdlog.h>

#include <random>

#include "network/rpc.h"

namespace bowhead {
namespace {

using LogSink = spdlog::sinks::ringbuffer_sink_mt;

}  // namespace

bool Eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

std::string FreeAddress() {
  static int port = 17000 + static_cast<int>(std::random_device()() % 2500);
  while (true) {
    std::string address = fmt::format("127.0.0.1:{}", ++port);
    try {
      const Listener probe({.address = address});
      return address;
    } catch (const Error&) {
      if (port > 32000) throw;
    }
  }
}

Endpoint::Endpoint(const Committee& committee, const Transport::Options& options)
    : chain_(committee), transport_(thread_, chain_, options, Events()) {
  transport_.Start();
}

Endpoint::~Endpoint() {
  transport_.Stop();
  thread_.Stop();
}

Transport::Events Endpoint::Events() {
  Transport::Events events;
  events.message = [this](Envelope envelope) {
    const std::scoped_lock lock(mutex_);
    if (!held_from_) transport_.Consumed(envelope);
    received_.push_back(std::move(envelope));
  };
  events.link = [this](ValidatorId peer, bool up) {
    const std::scoped_lock lock(mutex_);
    up ? linked_.Insert(peer) : linked_.Erase(peer);
  };
  events.bulk_room = [](ValidatorId) {};
  events.halt = [this](const std::string& cause) {
    const std::scoped_lock lock(mutex_);
    halt_ = cause;
  };
  return events;
}

AuthorSet Endpoint::linked() const {
  const std::scoped_lock lock(mutex_);
  return linked_;
}

std::string Endpoint::halt() const {
  const std::scoped_lock lock(mutex_);
  return halt_;
}

std::vector<Envelope> Endpoint::received() const {
  const std::scoped_lock lock(mutex_);
  return received_;
}

void Endpoint::Hold() {
  const std::scoped_lock lock(mutex_);
  held_from_ = received_.size();
}

void Endpoint::Release() {
  const std::scoped_lock lock(mutex_);
  for (size_t i = *held_from_; i < received_.size(); ++i) transport_.Consumed(received_[i]);
  held_from_.reset();
}

TransportTest::TransportTest() {
  static std::once_flag once;
  std::call_once(once, PrepareGrpc);
  spdlog::default_logger()->sinks() = {std::make_shared<LogSink>(1000)};
  for (Member& member : committee_.members) {
    member.certificate = identities_.emplace_back(MakePeerIdentity()).certificate;
    member.address = FreeAddress();
  }
}

Transport::Options TransportTest::OptionsOf(int id) const {
  return {.self = ValidatorId(id),
          .private_key = identities_[id].private_key,
          .listen = committee_.members[id].address};
}

std::unique_ptr<Endpoint> TransportTest::Start(int id) const {
  return std::make_unique<Endpoint>(committee_, OptionsOf(id));
}

Parcel TransportTest::BlockBy(int author, int64_t round, Payload payload) const {
  BlockHeader header{.round = Round(round), .author = ValidatorId(author)};
  for (const ValidatorId id : chain_.everyone()) {
    header.parents.push_back({Round(round - 1), id, chain_.Genesis(id).digest});
  }
  return chain_.Block(std::move(header), std::move(payload));
}

int TransportTest::Logged(std::string_view text) const {
  int count = 0;
  auto& sink = static_cast<LogSink&>(*spdlog::default_logger()->sinks().front());
  for (const std::string& line : sink.last_formatted()) {
    if (line.find(text) != std::string::npos) ++count;
  }
  return count;
}

}  // namespace bowhead
