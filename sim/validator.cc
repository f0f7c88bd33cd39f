#include "sim/validator.h"

#include <utility>

namespace bowhead::sim {
namespace {

using Kind = Fault::Kind;

// A monotonic clock does not start at zero.
constexpr Instant kBoot{std::chrono::hours(1)};
// As in the runtime, a write that nothing waits for is put off, and may go with the next sync.
constexpr Duration kWriteDelay = std::chrono::milliseconds(20);
constexpr int kStepsPerInstantMax = 10'000;
// The operator's time to act on a halt.
constexpr Duration kRepairDelay = std::chrono::milliseconds(100);

}  // namespace

Validator::Process::Process(World& world, Engine& engine, ValidatorId id)
    : store(engine, world.chain, id,
            world.scenario.retain[id.value % world.scenario.retain.size()]) {}

Validator::Validator(World& world, Network& network, ValidatorId id, Adversary* adversary)
    : world_(world), network_(network), id_(id), adversary_(adversary) {
  Store::Format(engine_, world.chain, id, /*suspect=*/false);
}

template <typename Action>
Timeline::Action Validator::IfAlive(Action action) {
  return [this, life = life_, action = std::move(action)] {
    if (life == life_) action();
  };
}

void Validator::Submit(Ticket ticket, Payload request) {
  world_.audit.OnSubmit(id_, ticket);
  process_->replica->OnSubmit(ticket, std::move(request));
  StepSoon();
}

void Validator::OnMessage(ValidatorId from, const Message& message) {
  if (adversary_ != nullptr && !adversary_->Lets(id_, from, message)) return;
  process_->replica->OnMessage(from, message);
  StepSoon();
}

void Validator::OnLink(ValidatorId peer, bool up) {
  process_->replica->OnLink(peer, up);
  StepSoon();
}

void Validator::Strike(const Fault& fault) {
  if (!fault.Stops()) return;
  world_.Say(id_, FaultNames()[static_cast<size_t>(fault.kind)]);
  // The write in progress may have reached the disk, though the process never learns of it.
  if (running() && process_->writing && world_.random.Percent(50)) FinishWrite();
  if (running()) Stop();

  if (fault.kind == Kind::kPowerLoss) {
    const int unsynced = engine_.unsynced_writes();
    const int lost = world_.random.Percent(50) ? unsynced : world_.random.Between(0, unsynced);
    engine_.LoseWrites(lost);
    world_.audit.Count(Path::kWriteLost, lost);
  } else if (fault.kind == Kind::kWipe) {
    engine_ = {};
    Store::Format(engine_, world_.chain, id_, /*suspect=*/true);
  } else if (fault.kind == Kind::kOldCopy) {
    engine_ = backups_.at(&fault);
    restored_ |= fault.restored;
  }
  if (fault.LosesData()) world_.audit.OnDataLoss(id_);
}

void Validator::Review() {
  bool stopped = false;
  bool failing = false;
  frozen_ = false;
  clock_error_ = disk_penalty_ = {};
  for (const Fault* fault : world_.faults) {
    if (!fault->validators.Contains(id_)) continue;
    stopped |= fault->Stops();
    failing |= fault->kind == Kind::kFailWrites;
    frozen_ |= fault->kind == Kind::kFreeze;
    if (fault->kind == Kind::kClockAhead) clock_error_ += fault->by;
    if (fault->kind == Kind::kClockBehind) clock_error_ -= fault->by;
    if (fault->kind == Kind::kSlowDisk) disk_penalty_ += fault->by;
  }
  engine_.set_failing(failing);
  if (!running() && !stopped && !failing) Start();
  if (running()) StepSoon();
}

void Validator::Finish() {
  if (running()) world_.audit.OnEnd(id_, *process_->replica, process_->store);
}

void Validator::Start() {
  if (life_ > 0) world_.Say(id_, "starts again");
  Process& process = process_.emplace(world_, engine_, id_);
  Recovered recovered = process.store.Recover();
  world_.audit.OnStart(id_, recovered);
  const ReplicaOptions options{.restored = std::exchange(restored_, false),
                               .signed_round = signed_round_,
                               .without = world_.roles.byzantine | world_.roles.gone,
                               .unlimited_novelty = world_.scenario.unlimited_novelty};
  process.replica.emplace(world_.chain, id_, adversary_ != nullptr ? kFollower : options,
                          std::move(recovered));
  network_.Attach(id_, *this);
}

void Validator::Stop() {
  world_.audit.OnStop(id_, *process_->replica);
  network_.Detach(id_);
  process_.reset();
  ++life_;
}

void Validator::StepSoon() {
  if (std::exchange(process_->step_due, true)) return;
  world_.timeline.Last([this, life = life_] {
    if (life == life_) Step();
  });
}

void Validator::Step() {
  Process& process = *process_;
  process.step_due = false;
  if (frozen_) return;
  const Duration now = world_.timeline.now();
  if (std::exchange(process.stepped_at, now) != now) process.steps_in_instant = 0;
  if (++process.steps_in_instant > kStepsPerInstantMax) {
    throw Violation("validator {} spins without letting time pass", id_.value);
  }

  const WallTime wall = world_.Wall() + std::chrono::floor<std::chrono::milliseconds>(clock_error_);
  Effects effects = process.replica->Step(kBoot + now, wall);
  if (adversary_ == nullptr) {
    for (const Notice& notice : effects.notices) world_.Say(id_, notice.text);
  }
  world_.audit.OnStep(id_, *process.replica, effects);
  if (effects.halt) {
    world_.Say(id_, *effects.halt);
    Stop();
    restored_ = true;
    world_.timeline.After(kRepairDelay, [this] { Review(); });
    return;
  }

  for (auto& [to, message] : effects.sends) Send(to, std::move(message));
  Queue(effects);
  for (const Serve& serve : effects.serves) {
    world_.timeline.After(DiskDelay(), IfAlive([this, serve] {
                            if (!frozen_) Send({serve.peer}, process_->store.Answer(serve.query));
                          }));
  }
  process.wake_at = effects.wake_at == kNever ? kForever : effects.wake_at - kBoot;
  SetTimer();
  if (adversary_ != nullptr && adversary_->Act(id_, *process.replica)) StepSoon();
}

// Most steps move the wake-up later, so the timer that is set is kept, and set anew when it fires.
void Validator::SetTimer() {
  const Duration time = process_->wake_at;
  if (time >= process_->timer_at) return;
  process_->timer_at = time;
  world_.timeline.At(time, IfAlive([this, time] {
                       if (process_->timer_at != time) return;
                       process_->timer_at = kForever;
                       process_->wake_at <= time ? StepSoon() : SetTimer();
                     }));
}

void Validator::Send(const AuthorSet& to, Message message) {
  if (adversary_ != nullptr) {
    adversary_->Relay(id_, to, std::move(message));
  } else {
    // The adversary sees every block, whomever it is meant for.
    const bool overheard = std::holds_alternative<Parcel>(message);
    network_.Send(id_, overheard ? to | world_.roles.byzantine : to, std::move(message));
  }
}

void Validator::Queue(Effects& effects) {
  Process& process = *process_;
  const bool urgent = effects.proposal || effects.batch.adopted || !effects.serves.empty();
  if (!effects.batch.empty()) process.queued.batches.push_back(std::move(effects.batch));
  if (effects.proposal) process.queued.proposal = std::move(effects.proposal);
  if (urgent) {
    StartWrite();
  } else if (!process.queued.batches.empty() && !std::exchange(process.write_timer_set, true)) {
    world_.timeline.After(kWriteDelay, IfAlive([this] {
                            process_->write_timer_set = false;
                            StartWrite();
                          }));
  }
}

void Validator::StartWrite() {
  Process& process = *process_;
  process.write_due = process.writing.has_value();
  if (process.writing || (process.queued.batches.empty() && !process.queued.proposal)) return;
  process.writing = std::exchange(process.queued, {});
  const Duration delay = DiskDelay() / (process.writing->proposal ? 1 : 8);
  world_.timeline.After(delay, IfAlive([this] { FinishWrite(); }));
}

void Validator::FinishWrite() {
  Process& process = *process_;
  Job job = *std::exchange(process.writing, std::nullopt);
  std::vector<Parcel> own;
  try {
    own = Persist(process.store, world_.chain, SignTrivially, std::move(job.batches), job.proposal);
    process.store.Prune();
  } catch (const WriteFailure& failure) {
    world_.Say(id_, failure.what());
    world_.audit.Count(Path::kWriteFailed);
    engine_.LoseWrites(world_.random.Between(0, 1));
    Stop();
    return;
  }
  process.replica->OnPruned(process.store.extent());
  if (!own.empty()) {
    signed_round_ = own.back().message->top.round;
    // Meanwhile a peer can fetch the block, as it can from the runtime.
    world_.timeline.After(world_.scenario.disk / 8, IfAlive([this, own = std::move(own)] {
                            process_->replica->OnDurable(own);
                            StepSoon();
                          }));
  }
  if (process.write_due) StartWrite();
}

Duration Validator::DiskDelay() {
  const Duration mean = world_.scenario.disk;
  return disk_penalty_ + world_.random.Between(mean / 2, 3 * mean / 2);
}

}  // namespace bowhead::sim
