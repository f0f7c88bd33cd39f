#include "client/load.h"

#include <sys/prctl.h>

#include <algorithm>
#include <deque>
#include <limits>
#include <utility>

#include "base/limits.h"
#include "network/completion_thread.h"

namespace bowhead {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr size_t kPackedBytesMax = 512 * limits::kKiB;
constexpr size_t kUnansweredRequestsMax = 8192;
// What a node still holds back this long after the window is never sent.
constexpr Seconds kSendingGrace = 250ms;
constexpr Seconds kTickMin = 500us;
constexpr Seconds kTickMax = 50ms;

}  // namespace

void CheckRate(std::string_view option, double rate) {
  if (!(rate >= 0.01 && rate <= 1e8)) {
    throw UsageError("{} must be from 0.01 to 100000000 transactions a second, not {}", option,
                     rate);
  }
}

// Apart from Pace, it runs on ClientThread().
class Load::Sender : public std::enable_shared_from_this<Sender> {
 public:
  Sender(const std::vector<Client>& clients, LoadOptions options)
      : options_(std::move(options)),
        request_size_max_(options_.unary ? 1 : kPackedBytesMax / options_.transaction_bytes),
        timetable_(options_.rate, request_size_max_),
        window_end_(options_.duration ? Seconds(options_.warm_up + *options_.duration)
                                      : Seconds::max()),
        batch_first_(timetable_.DueBefore(options_.warm_up)),
        batch_end_(options_.duration ? timetable_.DueBefore(window_end_)
                                     : std::numeric_limits<int64_t>::max()),
        tally_{Latencies(timetable_)} {
    for (const Client& client : clients) lanes_.push_back({client, std::ssize(lanes_)});
  }

  void Pace(const std::stop_token& stop) {
    prctl(PR_SET_TIMERSLACK, 1);
    for (int64_t due = 0; due < batch_end_ && !stop.stop_requested();) {
      const Seconds now = Elapsed();
      const int64_t due_now = std::min(timetable_.DueBefore(now), batch_end_);
      if (due_now > due) {
        due = due_now;
        ClientThread().Post([self = shared_from_this(), due] { self->Release(due); });
      }
      const Seconds wake = std::clamp(timetable_.Due(due), now + kTickMin, now + kTickMax);
      std::this_thread::sleep_for(wake - Elapsed());
    }
  }

  bool Drained() const {
    return due_ == batch_end_ && std::ranges::all_of(lanes_, [&](const Lane& lane) {
             return lane.unanswered.empty() && !HasBacklog(lane);
           });
  }

  LoadTally TakeTally() { return std::exchange(tally_, {Latencies(timetable_)}); }

  void Stop() {
    for (Lane& lane : lanes_) lane.Close();
  }

 private:
  enum class Outcome { kCommitted, kRefused, kFailed };

  // It holds a lane's batches from the first, up to but not including the end.
  struct Request {
    int64_t batch_first;
    int64_t batch_end;
  };

  struct Lane {
    void Close() {
      call.reset();
      ++generation;
      writable = true;
    }

    Client client;
    int64_t batch_next;
    std::optional<Call> call;
    // Tells the handlers of the present call from those of earlier ones.
    int64_t generation = 0;
    bool writable = true;
    std::deque<Request> unanswered;
  };

  Seconds Elapsed() const { return Clock::now() - start_; }

  bool HasBacklog(const Lane& lane) const {
    return lane.batch_next < due_ && Elapsed() - kSendingGrace < window_end_;
  }

  void Release(int64_t due) {
    const int64_t before = std::exchange(due_, due);
    tally_.offered +=
        std::max<int64_t>(due - std::max(before, batch_first_), 0) * timetable_.batch_size();
    for (int64_t batch = before; batch < std::min(due, before + std::ssize(lanes_)); ++batch) {
      Send(lanes_[batch % lanes_.size()]);
    }
  }

  void Send(Lane& lane) {
    if (!lane.writable || !HasBacklog(lane) || lane.unanswered.size() >= kUnansweredRequestsMax) {
      return;
    }
    const int64_t batches = std::min((due_ - lane.batch_next - 1) / std::ssize(lanes_) + 1,
                                     request_size_max_ / timetable_.batch_size());
    lane.unanswered.push_back({lane.batch_next, lane.batch_next + batches * std::ssize(lanes_)});
    lane.batch_next = lane.unanswered.back().batch_end;

    const bool opening = !lane.call;
    if (opening) lane.call.emplace(lane.client.Open(options_.unary ? kSubmit : kSubmitStream));
    lane.writable = false;
    lane.call->Write(options_.make_request(batches * timetable_.batch_size()), options_.unary,
                     [self = shared_from_this(), &lane, generation = lane.generation](bool ok) {
                       if (!ok || self->options_.unary || lane.generation != generation) return;
                       lane.writable = true;
                       self->Send(lane);
                     });
    if (opening) Read(lane);
  }

  void Read(Lane& lane) {
    lane.call->Read([self = shared_from_this(), &lane,
                     generation = lane.generation](const std::optional<Bytes>& receipt) {
      if (lane.generation != generation) return;
      if (receipt) {
        if (!lane.unanswered.empty()) self->SettleOldest(lane, Outcome::kCommitted);
        self->Read(lane);
      } else {
        self->End(lane);
      }
      self->Send(lane);
    });
  }

  void End(Lane& lane) {
    const std::optional<CallError> failure = lane.call->failure();
    if (failure) tally_.error = failure->what();
    const bool refused = failure && failure->kind() == CallError::Kind::kRefused;
    while (!lane.unanswered.empty()) {
      SettleOldest(lane, refused ? Outcome::kRefused : Outcome::kFailed);
    }
    lane.Close();
  }

  void SettleOldest(Lane& lane, Outcome outcome) {
    const Request request = lane.unanswered.front();
    lane.unanswered.pop_front();
    const Seconds now = Elapsed();
    const int64_t size = timetable_.batch_size();
    for (int64_t batch = request.batch_first; batch < request.batch_end;
         batch += std::ssize(lanes_)) {
      if (outcome == Outcome::kCommitted && now >= options_.warm_up && now < window_end_) {
        tally_.received += size;
      }
      if (batch < batch_first_) continue;
      if (outcome == Outcome::kCommitted) {
        tally_.latencies.AddBatch(now - timetable_.Due(batch));
      } else {
        (outcome == Outcome::kRefused ? tally_.refused : tally_.failed) += size;
      }
    }
  }

  const LoadOptions options_;
  // In transactions.
  const int64_t request_size_max_;
  const Timetable timetable_;
  const Seconds window_end_;
  // The batches of the window.
  const int64_t batch_first_;
  const int64_t batch_end_;
  const Clock::time_point start_ = Clock::now();

  std::deque<Lane> lanes_;
  // The batches before this one have fallen due.
  int64_t due_ = 0;
  LoadTally tally_;
};

Load::Load(const std::vector<Client>& clients, LoadOptions options)
    : sender_(std::make_shared<Sender>(clients, std::move(options))),
      pacer_([this](const std::stop_token& stop) { sender_->Pace(stop); }) {}

Load::~Load() {
  pacer_.request_stop();
  pacer_.join();
  RunOnClientThread([&] { sender_->Stop(); });
}

bool Load::Drained() const {
  bool drained = false;
  RunOnClientThread([&] { drained = sender_->Drained(); });
  return drained;
}

LoadTally Load::TakeTally() {
  std::optional<LoadTally> tally;
  RunOnClientThread([&] { tally = sender_->TakeTally(); });
  return std::move(*tally);
}

}  // namespace bowhead
