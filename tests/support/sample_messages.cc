#include "tests/support/sample_messages.h"

#include "tests/support/test_dag.h"

namespace bowhead {

std::vector<Message> SampleMessages(const TestChain& chain) {
  const TestDag blocks(chain, "* | * b' | -a a:-d+d1");
  const Parcel skip = chain.Skip(blocks.Ref("d1"), blocks.Ref("c3"));
  const Parcel empty = chain.Block(*blocks["a2"].message->block());

  Checkpoint checkpoint = InitialCheckpoint(chain);
  CommitterState& state = checkpoint.state;
  state.index = CommitIndex(9);
  state.timestamp = WallTime(std::chrono::seconds(5));
  state.leader = {Round(chain.parameters().depth + 1), ValidatorId(2), chain.id()};
  state.floor = Round(1);
  state.schedule.leaders = 3;
  state.schedule.backoff = 1;
  state.schedule.start = Round(2);
  state.position = 1;
  state.next_schedule = Schedule{{ValidatorId(1), ValidatorId(3)}, 2, 4, state.leader.round};
  checkpoint.delivered = {blocks.Ref("b2"), state.leader};

  const FetchRange range{blocks.Ref("b2"), Round(7), std::vector(chain.size(), Round(1))};
  return {
      blocks["a3"],
      skip,
      Report{CommitIndex(3), chain.id(), Round(5), Round(2), blocks.Ref("c3"), skip.message},
      Fetch{11, {blocks.Ref("b1"), blocks.Ref("c2")}, range},
      Fetched{12, {blocks["b1"], skip, blocks["b2"], empty}, blocks.Ref("d3")},
      CheckpointQuery{CommitIndex(9)},
      CheckpointOffer{{{CommitIndex(9), CheckpointDigest(checkpoint)}}, checkpoint},
      Evidence{blocks["b2"].message, blocks["b2'"].message},
  };
}

}  // namespace bowhead
