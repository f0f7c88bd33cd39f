// The input is a script: the moves of a faulty member, and of the network, the clock and the
// clients. When it ends all links heal, and the correct validators must commit again.
#include <deque>
#include <random>

#include "consensus/dag.h"
#include "fuzz/forger.h"
#include "fuzz/target.h"

namespace bowhead {
namespace {

constexpr Duration kTimeout = std::chrono::milliseconds(100);
constexpr int kTicksMax = 400;
constexpr int kTicksToRecover = 300;

// The commoner moves take all the values up to the next.
enum Move : char {
  kTick,
  kBlock = 4,
  kForge = 6,
  kCooperate = 11,
  kSubmit,
  kDrop,
  kRestart,
  kLink
};

// The smallest committees that tolerate a Byzantine member. Odontoceti stands for Orcaella too.
const std::deque<TestChain>& Chains() {
  static const std::deque<TestChain> chains = [] {
    std::deque<TestChain> all;
    for (const char* rule :
         {"mysticeti", "finwhale", "mahi-mahi", "hydrozoan", "optimal-hydrozoan", "odontoceti"}) {
      const FaultRequest faults{rule, 1, 0};
      for (const int depth : {6, 24}) {
        all.emplace_back(*LeastCommittee(faults), Parameters{.faults = faults,
                                                             .interval = 5,
                                                             .depth = depth,
                                                             .timeout = kTimeout,
                                                             .heartbeat = kTimeout / 4});
      }
    }
    return all;
  }();
  return chains;
}

class Script {
 public:
  explicit Script(std::string_view input)
      : dice_(input),
        chain_(Chains()[dice_.Below(Chains().size())]),
        cluster_(chain_, dice_.Rarely(2) ? 1 : limits::kMiB) {}

  int64_t Run() {
    while (!dice_.empty() && ticks_ < kTicksMax) Play();
    Recover();
    return cluster_.commits();
  }

 private:
  ValidatorId Correct() { return ValidatorId(dice_.Below(chain_.size() - 1)); }

  void Tick(Duration time) {
    ++ticks_;
    cluster_.Tick(time);
  }

  void Send(const Message& message) {
    const int spared = dice_.Rarely(2) ? dice_.Below(32) : 0;
    for (ValidatorId id; id < cluster_.faulty(); ++id) {
      if ((spared >> id.value & 1) == 0) cluster_.Inject(id, message);
    }
  }

  // Some rounds in which the faulty member plays along, so that the others can do without one.
  void Cooperate() {
    const ValidatorId model = Correct();
    Dice plain("");
    for (int count = 1 + dice_.Below(32); count > 0; --count) {
      const Dag& dag = cluster_.replica(model).dag();
      if (dag.NewestRound(cluster_.faulty()) <= dag.Frontier(chain_.rule().quorum)) {
        const Parcel block = Forger(chain_, cluster_, plain).Block(model);
        for (ValidatorId id; id < cluster_.faulty(); ++id) cluster_.Inject(id, block);
      }
      Tick(kTimeout / 2);
    }
  }

  void Play() {
    const int move = dice_.Below(kLink + 1);
    if (move < kBlock) return Tick(kTimeout * (1 << dice_.Below(8)) / 16);
    if (move < kForge) return Send(forger_.Block(Correct()));
    if (move < kCooperate) return Send(forger_.Forge(Correct()));
    if (move == kCooperate) return Cooperate();
    const ValidatorId id = Correct();
    if (move == kSubmit) return cluster_.Submit(id);
    if (move == kDrop) return cluster_.Drop(id);
    if (move == kRestart) return cluster_.Restart(id);
    const bool up = !dice_.Rarely(2);
    const int spared = dice_.Rarely(2) ? dice_.Below(64) : 0;
    for (const ValidatorId peer : chain_.everyone()) {
      if ((spared >> peer.value & 1) == 0) cluster_.SetLink(id, peer, up);
    }
  }

  void Recover() {
    for (const ValidatorId one : chain_.everyone()) {
      for (ValidatorId other; other < one; ++other) cluster_.SetLink(one, other, true);
    }
    const CommitIndex before(cluster_.commits());
    const auto stuck = [&] {
      for (ValidatorId id; id < cluster_.faulty(); ++id) {
        if (cluster_.store(id).last_commit() <= before) return true;
      }
      return false;
    };
    for (int tick = 0; tick < kTicksToRecover && stuck(); ++tick) Tick(kTimeout / 2);
    Require(!stuck(), "every correct validator commits once the network is calm");
  }

  Dice dice_;
  const TestChain& chain_;
  Cluster cluster_;
  Forger forger_{chain_, cluster_, dice_};
  int ticks_ = 0;
};

// For each committee: a random script, and two in which validator 0 is cut off: until it must catch
// up and skip, and until the others have pruned what it needs.
std::vector<std::string> Seeds() {
  std::vector<std::string> seeds;
  for (size_t chain = 0; chain < Chains().size(); ++chain) {
    std::mt19937 random(chain);
    std::string& script = seeds.emplace_back(1, static_cast<char>(chain));
    for (int i = 0; i < 250; ++i) script += static_cast<char>(random());

    for (const char prune : {'\0', '\1'}) {
      std::string outage{static_cast<char>(chain), prune, kCooperate, 1, 7, kLink, 0, 1, 0};
      for (int i = 0; i < (prune == 0 ? 2 : 6); ++i) outage += {kCooperate, 1, 31};
      seeds.push_back(outage + std::string{kLink, 0, 0, 0, kCooperate, 1, 31});
    }
  }
  return seeds;
}

}  // namespace

const FuzzTarget kFuzzReplica{"replica", [](std::string_view input) { return Script(input).Run(); },
                              Seeds};

}  // namespace bowhead
