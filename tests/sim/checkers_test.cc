// Each checker is shown the fault that it is there to find.
#include "sim/checkers/safety.h"
#include "sim/transaction.h"
#include "sim/world.h"
#include "tests/sim/runs.h"

namespace bowhead::sim {
namespace {

constexpr ValidatorId kOne{1};
constexpr ValidatorId kTwo{2};

auto Finds(const std::string& text) {
  return testing::ThrowsMessage<Violation>(testing::HasSubstr(text));
}

CommitPtr CommitOf(int64_t index, int64_t round, Ticket ticket) {
  const BlockRef block{Round(round), kOne};
  return std::make_shared<const Commit>(Commit{
      .index = CommitIndex(index), .leader = block, .blocks = {{block, RequestOf(ticket, 8)}}});
}

class Safety : public testing::Test {
 protected:
  Safety() { checker_.OnCommit(kOne, CommitOf(1, 1, 7)); }

  SafetyChecker checker_{4};
};

TEST_F(Safety, FindsAForkAGapAndARepeat) {
  EXPECT_THAT([&] { checker_.OnCommit(kTwo, CommitOf(1, 1, 8)); }, Finds("fork"));
  EXPECT_THAT([&] { checker_.OnCommit(kTwo, CommitOf(3, 3, 8)); }, Finds("after commit 1"));
  EXPECT_THAT([&] { checker_.OnCommit(kOne, CommitOf(2, 2, 7)); }, Finds("appears twice"));
}

TEST_F(Safety, FindsAFalseReceipt) {
  EXPECT_THAT([&] { checker_.OnReceipt(kOne, 7, {CommitIndex(1), 1}); }, Finds("where it is not"));
}

TEST_F(Safety, FindsAVerdictThatChanges) {
  const Slot slot{Round(5), kOne};
  checker_.OnVerdict(kOne, {slot, {}, Route::kDirectSkip});
  EXPECT_THAT([&] { checker_.OnVerdict(kTwo, {slot, BlockRef{Round(5), kOne}}); }, Finds("differ"));
}

TEST_F(Safety, FindsASecondSignatureAndABlockSentBeforeItsSync) {
  const Chain chain = ChainOf({});
  const auto sign = [&](Ticket ticket) {
    BlockHeader header{.round = Round(1), .author = kOne};
    for (const ValidatorId id : chain.everyone()) header.parents.push_back(chain.Genesis(id));
    return SignBlock(chain, header, RequestOf(ticket, 8), SignTrivially).message;
  };
  checker_.OnLetOut(sign(1));
  EXPECT_THAT([&] { checker_.OnLetOut(sign(2)); }, Finds("signs twice"));
  EXPECT_THAT([&] { checker_.OnRecovered(kOne, Round(0)); }, Finds("before it was synced"));
}

}  // namespace
}  // namespace bowhead::sim
