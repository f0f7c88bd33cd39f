#include "pacemaker/pacemaker.h"

#include <algorithm>

namespace bowhead {
namespace {

constexpr int kBackoffDoublingsMax = 6;
// Below this, the wait would measure the operating system's scheduler and not the network.
constexpr Duration kShortWaitMin = std::chrono::milliseconds(3);

}  // namespace

Pacemaker::Pacemaker(const Chain& chain, const Dag& dag, const Sequencer& sequencer)
    : chain_(chain), dag_(dag), sequencer_(sequencer) {}

void Pacemaker::Enter(Round round, Instant now) {
  round_ = round;
  entered_at_ = now;
  quorum_at_.reset();
  ballots_.clear();
}

void Pacemaker::OnBlockFrom(ValidatorId author) {
  missed_full_.Erase(author);
  missed_short_.Erase(author);
}

bool Pacemaker::IsBehind(Round round) const {
  return dag_.layer(round + 1).authors().Weight() >= chain_.witnesses();
}

// Doubles with each wave that passes without a commit, after a few that faulty leaders explain.
Duration Pacemaker::Timeout() const {
  const int64_t waves = (round_ - sequencer_.state().leader.round) / chain_.rule().wave;
  return chain_.parameters().timeout *
         (1 << std::clamp<int64_t>(waves - 2, 0, kBackoffDoublingsMax));
}

Instant Pacemaker::BuildAt(const Parents& parents, const AuthorSet& reachable, bool has_work,
                           Instant now) {
  const Parameters& parameters = chain_.parameters();
  if (IsBehind(round_)) return now;
  if (!quorum_at_) {
    quorum_at_ = now;
    round_time_ += (std::min(now - entered_at_, parameters.timeout) - round_time_) / 8;
  }

  Instant earliest = now;
  if (!has_work && dag_.highest() == round_) earliest = entered_at_ + parameters.heartbeat;
  if (parents.last_resort) earliest = std::max(earliest, *quorum_at_ + parameters.timeout);
  if (earliest > now) return earliest;
  if (parameters.pacemaker == PacemakerKind::kViewPace) return entered_at_ + Timeout();
  return ReactiveDeadline(parents, reachable, now);
}

Instant Pacemaker::ReactiveDeadline(const Parents& parents, const AuthorSet& reachable,
                                    Instant now) {
  const AuthorSet pending = reachable - dag_.layer(round_).authors() - missed_full_;
  if (pending.empty()) return now;

  if (const AuthorSet awaited = Awaited(0, parents, pending); !awaited.empty()) {
    if (const Instant deadline = *quorum_at_ + Timeout(); now < deadline) return deadline;
    missed_full_ = missed_full_ | awaited;
    ++timeouts_;
    return now;
  }

  AuthorSet awaited;
  const auto slots = std::max<int64_t>(sequencer_.ScheduleAt(round_).leaders, std::ssize(ballots_));
  for (int position = 1; position < slots; ++position) {
    awaited = awaited | Awaited(position, parents, pending - missed_short_);
  }
  const Duration wait = std::min(std::max(round_time_, kShortWaitMin), Timeout());
  if (!awaited.empty() && now < *quorum_at_ + wait) return *quorum_at_ + wait;
  missed_short_ = missed_short_ | awaited;
  return now;
}

AuthorSet Pacemaker::Awaited(int position, const Parents& parents, const AuthorSet& expected) {
  const Rule& rule = chain_.rule();
  AuthorSet awaited;
  if (const Schedule& schedule = sequencer_.ScheduleAt(round_); position < schedule.leaders) {
    awaited = expected & AuthorSet{schedule.SlotAt(chain_, round_, position).leader};
  }

  // Rounds below the last committed leader's are decided, and may be about to leave the DAG.
  const Round voted_on = round_ - rule.VoteOffset();
  if (!rule.certificate || voted_on < std::max(sequencer_.state().leader.round, Round(1))) {
    return awaited;
  }
  if (ballots_.empty()) {
    const Schedule& schedule = sequencer_.ScheduleAt(voted_on);
    for (int i = 0; i < schedule.leaders; ++i) {
      ballots_.emplace_back(dag_, rule, schedule.SlotAt(chain_, voted_on, i));
    }
  }
  if (position >= std::ssize(ballots_)) return awaited;

  Tally& ballot = ballots_[position];
  ballot.Update();
  AuthorSet votes;
  for (const Tally::Candidate& candidate : ballot.candidates()) {
    const AuthorSet carried = candidate.votes.authors & parents.authors;
    if (carried.Weight() > votes.Weight()) votes = carried;
  }
  const bool open =
      votes.Weight() < *rule.certificate && (votes | expected).Weight() >= *rule.certificate;
  return open ? expected : awaited;
}

}  // namespace bowhead
