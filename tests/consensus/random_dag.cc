#include "tests/consensus/random_dag.h"

#include <algorithm>
#include <map>
#include <utility>

#include "tests/support/test_chain.h"

namespace bowhead {
namespace {

int Below(int limit, Random& random) { return static_cast<int>(random() % limit); }

class Generator {
 public:
  Generator(const Chain& chain, Random& random) : chain_(chain), random_(random) {}

  std::vector<Parcel> Run(int rounds) {
    std::vector<ValidatorId> ids;
    for (const ValidatorId id : chain_.everyone()) {
      ids.push_back(id);
      below_[id] = {chain_.Genesis(id)};
    }
    std::ranges::shuffle(ids, random_);
    PerValidator<int> last_round(chain_.size(), rounds);
    for (int i = 0; i < chain_.faults().f + chain_.faults().c; ++i) {
      last_round[ids[i]] = Below(3 * rounds, random_);
      if (i < chain_.faults().f) byzantine_.Insert(ids[i]);
    }
    for (Round round(1); round.value <= rounds; ++round) {
      PerValidator<int> distance(chain_.size());
      for (int& each : distance) each = Below(120, random_);
      Blocks layer;
      for (const auto& [author, own] : below_) {
        const int twins = byzantine_.Contains(author) ? 1 + Below(3, random_) : 1;
        for (int i = 0; i < twins && round.value <= last_round[author]; ++i) {
          Build(Draw(round, author, distance), layer);
        }
      }
      two_below_ = std::exchange(below_, std::move(layer));
    }
    return parcels_;
  }

 private:
  using Blocks = std::map<ValidatorId, std::vector<BlockRef>>;

  const BlockRef& AnyOf(const std::vector<BlockRef>& twins) {
    return twins[Below(static_cast<int>(twins.size()), random_)];
  }

  BlockHeader Draw(Round round, ValidatorId author, const PerValidator<int>& distance) {
    std::multimap<int, ValidatorId> arrivals;
    for (const auto& [id, blocks] : below_) {
      arrivals.emplace(id == author ? -1 : distance[id] + Below(100, random_), id);
    }
    const int spare = Below(3, random_) == 0 ? Below(chain_.size(), random_) : 0;
    BlockHeader header{
        .round = round,
        .author = author,
        .timestamp = WallTime(std::chrono::milliseconds(100 * round.value + Below(1000, random_)))};
    for (const auto& [time, id] : arrivals) {
      if (std::ssize(header.parents) < chain_.rule().quorum + spare) {
        header.parents.push_back(AnyOf(below_[id]));
      } else if (Below(4, random_) == 0) {
        header.late.push_back(AnyOf(two_below_.contains(id) ? two_below_[id] : below_[id]));
      }
    }
    return header;
  }

  bool CitesVisibleEquivocator(const BlockHeader& header) {
    std::map<ValidatorId, BlockRef> seen;
    AuthorSet equivocators;
    for (const BlockRef& parent : header.parents) {
      for (const BlockRef& ref : parents_[parent]) {
        if (seen.emplace(ref.author, ref).first->second != ref) equivocators.Insert(ref.author);
      }
    }
    return std::ranges::any_of(header.parents,
                               [&](const BlockRef& x) { return equivocators.Contains(x.author); });
  }

  void Build(BlockHeader header, Blocks& layer) {
    if (chain_.rule().evidence && CitesVisibleEquivocator(header)) {
      if (byzantine_.Contains(header.author)) return;
      header.parents.clear();
      header.late.clear();
      for (const auto& [id, blocks] : below_) {
        if (!byzantine_.Contains(id)) header.parents.push_back(blocks.front());
      }
    }
    const Signed& block =
        *parcels_
             .emplace_back(SignBlock(chain_, header, Pack({std::to_string(parcels_.size())}),
                                     [](const Digest&) { return Signature{}; }))
             .message;
    CheckHeader(chain_, block);
    parents_[block.top] = header.parents;
    layer[header.author].push_back(block.top);
  }

  const Chain& chain_;
  Random& random_;
  AuthorSet byzantine_;
  Blocks below_;
  Blocks two_below_;
  std::map<BlockRef, std::vector<BlockRef>> parents_;
  std::vector<Parcel> parcels_;
};

void Arrive(const BlockRef& ref, std::map<BlockRef, Parcel>& missing, std::vector<Parcel>& order) {
  const auto entry = missing.extract(ref);
  if (entry.empty()) return;
  const BlockHeader& header = *entry.mapped().message->block();
  for (const BlockRef& parent : header.parents) Arrive(parent, missing, order);
  for (const BlockRef& late : header.late) Arrive(late, missing, order);
  order.push_back(entry.mapped());
}

}  // namespace

std::vector<Parcel> RandomDag(const Chain& chain, int rounds, Random& random) {
  return Generator(chain, random).Run(rounds);
}

std::vector<Parcel> RandomArrival(const std::vector<Parcel>& parcels, Random& random) {
  const int delay_max = 2 + Below(10, random);
  std::map<BlockRef, Parcel> missing;
  std::multimap<int64_t, BlockRef> due;
  for (const Parcel& parcel : parcels) {
    const BlockRef& ref = parcel.message->top;
    missing.emplace(ref, parcel);
    due.emplace(100 * ref.round.value + Below(100 * delay_max, random), ref);
  }
  std::vector<Parcel> order;
  for (const auto& [time, ref] : due) Arrive(ref, missing, order);
  return order;
}

}  // namespace bowhead
