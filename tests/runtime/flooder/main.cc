// A faulty member for tests. Given a member's node.toml, it sends that committee's validators, as
// fast as they read, everything that costs them work. It runs until it is killed.
#include <atomic>
#include <cstdio>
#include <random>

#include "config/node_file.h"
#include "network/clock.h"
#include "network/rpc.h"
#include "network/transport.h"

namespace bowhead {
namespace {

class Flooder {
 public:
  explicit Flooder(const NodeConfig& config)
      : chain_(config.committee),
        self_(config.self),
        key_(config.signing_seed),
        transport_(
            thread_, chain_,
            {.self = self_, .private_key = config.tls_private_key, .listen = config.peer_listen},
            {.message = [this](const Envelope& envelope) { Hear(envelope); },
             .link = [](ValidatorId, bool) {},
             .bulk_room = [](ValidatorId) {},
             .halt = [](const std::string&) {}}) {}

  [[noreturn]] void Run() {
    transport_.Start();
    while (true) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      AuthorSet live;
      for (const ValidatorId peer : chain_.everyone()) {
        if (transport_.HasRoom(peer, Lane::kLive)) live.Insert(peer);
        if (transport_.HasRoom(peer, Lane::kBulk) && random_() % 64 == 0) {
          transport_.Send({peer}, Fetched{.id = random_(), .parcels = {Block(Round(round_))}});
        }
      }
      for (int i = 0; i < 8 && !live.empty(); ++i) transport_.Send(live, Mischief());
    }
  }

 private:
  void Hear(const Envelope& envelope) {
    if (const auto* push = std::get_if<Parcel>(&envelope.message)) {
      round_ = std::max(round_.load(), push->message->top.round.value);
    }
    transport_.Consumed(envelope);
  }

  Message Mischief() {
    const Round round(round_);
    switch (random_() % 5) {
      case 0:
        return Block(round);
      case 1:
        return Block(round + static_cast<int64_t>(random_() % 500));
      case 2:
        return Block(round + (int64_t{1} << 40));
      case 3:
        return Parcel{Block(round).message, {}};
      default:
        return Fetch{.id = random_(), .range = FetchRange{StartOf(Round(1)), Round(1000)}};
    }
  }

  // Well signed, and on parents that do not exist.
  Parcel Block(Round round) {
    BlockHeader header{.round = round, .author = self_, .timestamp = WallNow()};
    for (const ValidatorId id : chain_.everyone()) {
      header.parents.push_back({round - 1, id, SigningKey::RandomSeed()});
    }
    std::string payload;
    AppendTransaction(payload, std::string(size_t{1} << random_() % 19, 'x'));
    return SignBlock(chain_, std::move(header), {Bytes(std::move(payload)), 1},
                     [this](const Digest& digest) { return key_.Sign(digest); });
  }

  Chain chain_;
  ValidatorId self_;
  SigningKey key_;
  std::mt19937_64 random_;
  std::atomic<int64_t> round_ = 2;
  CompletionThread thread_;
  Transport transport_;
};

}  // namespace
}  // namespace bowhead

int main(int argc, char** argv) try {
  if (argc != 2) throw bowhead::UsageError("usage: bowhead_flooder NODE.toml");
  bowhead::PrepareGrpc();
  bowhead::Flooder(bowhead::ReadNodeFile(argv[1], [](const bowhead::Committee&) {})).Run();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
