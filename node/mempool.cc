#include "node/mempool.h"

#include <iterator>
#include <utility>

namespace bowhead {

std::vector<Payload> Mempool::Take(Round round) {
  std::vector<Payload> taken;
  size_t bytes = 0;
  int64_t count = 0;
  while (!queue_.empty()) {
    const Payload& next = queue_.front().payload;
    bytes += next.bytes.size();
    count += next.count;
    if (bytes > limits::kPayloadBytesMax || count > limits::kPayloadTransactionsMax) break;
    taken.push_back(next);
    proposed_[round].requests.push_back(std::move(queue_.front()));
    queue_.pop_front();
  }
  return taken;
}

void Mempool::OnSigned(const BlockRef& own) {
  if (const auto entry = proposed_.find(own.round); entry != proposed_.end()) {
    entry->second.block = own;
  }
}

int64_t Mempool::OnCommit(const Commit& commit, Round floor, std::vector<Outcome>& outcomes) {
  int64_t block_start = 0;
  for (const DeliveredBlock& block : commit.blocks) {
    const auto entry = proposed_.find(block.ref.round);
    if (entry != proposed_.end() && entry->second.block == block.ref) {
      int64_t position = block_start;
      for (const Request& request : entry->second.requests) {
        outcomes.push_back({request.ticket, Place{commit.index, position}});
        position += request.payload.count;
      }
      proposed_.erase(entry);
    }
    block_start += block.payload.count;
  }

  std::vector<Request> sunk;
  while (!proposed_.empty() && proposed_.begin()->first <= floor) {
    std::ranges::move(proposed_.begin()->second.requests, std::back_inserter(sunk));
    proposed_.erase(proposed_.begin());
  }
  queue_.insert(queue_.begin(), sunk.begin(), sunk.end());
  return std::ssize(sunk);
}

void Mempool::Abandon(std::vector<Outcome>& outcomes) {
  for (const auto& [round, proposed] : std::exchange(proposed_, {})) {
    for (const Request& request : proposed.requests) outcomes.push_back({.ticket = request.ticket});
  }
}

}  // namespace bowhead
