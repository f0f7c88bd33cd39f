#include "sim/simulation.h"

#include <algorithm>
#include <deque>
#include <exception>
#include <memory>

#include "sim/transaction.h"
#include "sim/validator.h"

namespace bowhead::sim {
namespace {

class Simulation {
 public:
  Simulation(const Scenario& scenario, const Log& log) : world_(scenario, log), network_(world_) {
    if (!scenario.adversary.empty()) {
      adversary_ = FindAdversary(scenario.adversary).make(world_, network_);
    }
    for (const ValidatorId id : world_.chain.everyone()) {
      validators_.emplace_back(world_, network_, id,
                               world_.roles.byzantine.Contains(id) ? adversary_.get() : nullptr);
    }
  }

  Result Run() {
    std::optional<std::string> violation;
    try {
      Play();
    } catch (const Violation& found) {
      violation = found.what();
    } catch (const std::exception& error) {
      violation = fmt::format("a validator fails: {}", error.what());
    }
    Result result = world_.audit.TakeResult();
    result.violation = std::move(violation);
    return result;
  }

 private:
  void Play() {
    const Scenario& scenario = world_.scenario;
    Timeline& timeline = world_.timeline;
    for (const Fault& fault : scenario.faults) Plan(fault);
    timeline.At({}, [this] { Review(); });
    if (scenario.load > 0) {
      PlanSubmission();
      // So that each validator must show that it can still get a transaction committed.
      timeline.At(std::max(scenario.duration, scenario.CalmFrom()), [this] {
        for (const ValidatorId id : world_.roles.correct) Submit(id);
      });
    }
    do {
      timeline.RunUntil(timeline.now() + world_.chain.parameters().timeout);
    } while (!world_.audit.IsDone());
    for (Validator& validator : validators_) validator.Finish();
  }

  void Plan(const Fault& fault) {
    Timeline& timeline = world_.timeline;
    if (fault.kind == Fault::Kind::kOldCopy) {
      timeline.At(fault.from - fault.by, [this, &fault] {
        for (const ValidatorId id : fault.validators) validators_[id.value].BackUp(fault);
      });
    }
    timeline.At(fault.from, [this, &fault] {
      world_.faults.push_back(&fault);
      for (const ValidatorId id : fault.validators) validators_[id.value].Strike(fault);
      Review();
    });
    if (fault.until == kForever) return;
    timeline.At(fault.until, [this, &fault] {
      std::erase(world_.faults, &fault);
      Review();
    });
  }

  void Review() {
    for (Validator& validator : validators_) validator.Review();
    network_.Review();
  }

  void PlanSubmission() {
    const Duration gap_max = Duration(std::chrono::seconds(2)) / world_.scenario.load;
    const Duration time = world_.timeline.now() + world_.random.UpTo(gap_max);
    if (time >= world_.scenario.duration) return;
    world_.timeline.At(time, [this] {
      Submit(world_.random.Pick(world_.roles.correct));
      PlanSubmission();
    });
  }

  void Submit(ValidatorId id) {
    Validator& validator = validators_[id.value];
    if (!validator.running()) return;
    ++tickets_;
    validator.Submit(tickets_, RequestOf(tickets_, world_.scenario.transaction_bytes));
  }

  World world_;
  Network network_;
  std::unique_ptr<Adversary> adversary_;
  std::deque<Validator> validators_;
  Ticket tickets_ = 0;
};

}  // namespace

Result Simulate(const Scenario& scenario, const Log& log) {
  return Simulation(scenario, log).Run();
}

}  // namespace bowhead::sim
