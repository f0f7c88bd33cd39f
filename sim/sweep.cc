#include "sim/sweep.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "sim/draw.h"
#include "sim/simulation.h"

namespace bowhead::sim {

void Sweep(const Scenario& scenario, uint64_t count, const SweepVisitor& visit) {
  std::atomic<uint64_t> started = 0;
  std::atomic<bool> stopped = false;
  std::mutex mutex;
  std::map<uint64_t, std::pair<Scenario, Result>> finished;
  uint64_t visited = 0;

  const auto run = [&](uint64_t number) {
    Scenario drawn = scenario;
    drawn.seed += number;
    drawn = Draw(drawn);
    Result result = Simulate(drawn);
    const std::scoped_lock lock(mutex);
    finished.try_emplace(number, std::move(drawn), std::move(result));
    while (!stopped && finished.contains(visited)) {
      const auto next = finished.extract(visited);
      visit(next.mapped().first, next.mapped().second);
      ++visited;
    }
  };
  const auto work = [&] {
    try {
      for (uint64_t number = started++; number < count && !stopped; number = started++) run(number);
    } catch (...) {
      stopped = true;
      throw;
    }
  };

  std::vector<std::future<void>> workers(std::max(std::thread::hardware_concurrency(), 1U));
  for (auto& worker : workers) worker = std::async(std::launch::async, work);
  for (auto& worker : workers) worker.get();
}

}  // namespace bowhead::sim
