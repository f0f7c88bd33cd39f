// The targets that read one thing. What parses is then put to use in a DAG. Signatures are left
// unchecked, as a faulty member can sign anything.
#include "consensus/admission.h"
#include "consensus/codec.h"
#include "consensus/sequencer.h"
#include "fuzz/target.h"
#include "tests/support/sample_messages.h"
#include "tests/support/test_dag.h"

namespace bowhead {
namespace {

// FinWhale has the most checks. With this depth, the floor moves within the history below.
const TestChain& FuzzChain() {
  static const TestChain chain(4, {.faults = {"finwhale"}, .interval = 3, .depth = 6});
  return chain;
}

const TestDag& History() {
  static const TestDag blocks(FuzzChain(),
                              "* | * | * a' | abc d:a'bc | bcd:-a | bcd | bcd | bcd | bcd | bcd");
  return blocks;
}

struct Validator {
  explicit Validator(const Checkpoint& start = InitialCheckpoint(FuzzChain()))
      : sequencer(FuzzChain(), dag, start) {}

  void Commit() {
    do {
      while (sequencer.Next()) {
      }
    } while (admission.OnFloor());
  }
  // Offers the parcels after the history's rounds up to `when`, and before the rest.
  void Live(const std::vector<Parcel>& parcels, Round when) {
    const auto restore = [&](bool early) {
      for (const Parcel& known : History().parcels()) {
        if ((known.message->top.round <= when) == early) admission.Restore(known);
        Commit();
      }
    };
    restore(true);
    for (const Parcel& parcel : parcels) admission.Offer(parcel, ValidatorId(1));
    restore(false);
    for (const Evidence& evidence : dossiers.evidence()) {
      Require(Conflict(*evidence.first, *evidence.second), "evidence is a conflict");
    }
  }

  Dag dag{FuzzChain()};
  Sequencer sequencer;
  Dossiers dossiers{FuzzChain(), dag};
  Admission admission{FuzzChain(), dag, dossiers, /*unlimited_novelty=*/false};
};

// The input is one byte for when the message arrives, and then its header.
int64_t RunHeader(std::string_view input, bool skip) {
  if (input.empty()) return 0;
  v1::Signed proto;
  *(skip ? proto.mutable_skip() : proto.mutable_block()) = input.substr(1);
  proto.set_signature(std::string(Signature().size(), '\0'));
  Parcel parcel;
  try {
    parcel.message = FromProto(FuzzChain(), proto);
  } catch (const InvalidInput&) {
    return 0;
  }
  Validator().Live({parcel}, Round(input[0] & 15));
  return 1;
}

std::vector<std::string> BlockSeeds() {
  std::vector<std::string> seeds;
  for (const Parcel& parcel : History().parcels()) {
    // Another payload digest makes it a twin.
    const Parcel twin = FuzzChain().Block(*parcel.message->block());
    seeds.push_back(static_cast<char>(seeds.size() % 12) + twin.message->encoded);
  }
  seeds.push_back('\2' + std::get<Parcel>(SampleMessages(FuzzChain())[0]).message->encoded);
  return seeds;
}

std::vector<std::string> SkipSeeds() {
  std::vector<std::string> seeds;
  for (const char* anchor : {"a0", "a3'", "a4", "d4"}) {
    for (const char* target : {"b5", "c10"}) {
      const Parcel skip = FuzzChain().Skip(History().Ref(anchor), History().Ref(target));
      for (const char when : {'\0', '\5', '\12'}) seeds.push_back(when + skip.message->encoded);
    }
  }
  return seeds;
}

int64_t RunCheckpoint(std::string_view input) {
  v1::Checkpoint proto;
  if (!proto.ParseFromArray(input.data(), static_cast<int>(input.size()))) return 0;
  Checkpoint checkpoint;
  try {
    checkpoint = FromProto(FuzzChain(), proto);
  } catch (const InvalidInput&) {
    return 0;
  }
  v1::Checkpoint again;
  ToProto(checkpoint, &again);
  Require(CheckpointDigest(FromProto(FuzzChain(), again)) == CheckpointDigest(checkpoint),
          "a checkpoint survives the wire");
  Validator(checkpoint).Live({}, Round(0));
  return 1;
}

std::vector<std::string> CheckpointSeeds() {
  std::vector<std::string> seeds;
  Validator validator;
  History().InsertInto(validator.dag);
  while (validator.sequencer.Next()) {
    v1::Checkpoint proto;
    ToProto(Checkpoint{validator.sequencer.state(), validator.dag.Delivered()}, &proto);
    seeds.push_back(proto.SerializeAsString());
  }
  return seeds;
}

// The same bytes are also tried as a client's request.
int64_t RunMessage(std::string_view input) {
  const Bytes bytes{std::string(input)};
  std::optional<Payload> request;
  std::optional<Message> message;
  try {
    message = Decode(FuzzChain(), bytes);
  } catch (const InvalidInput&) {
    try {
      request = ParseRequest(bytes);
    } catch (const InvalidInput&) {
      return 0;
    }
  }
  if (request) {
    Require(ParsePayload(request->bytes).count == std::ssize(Unpack(*request)),
            "a request makes a valid payload");
  } else {
    const Bytes wire = Flatten(Encode(*message));
    Require(Flatten(Encode(Decode(FuzzChain(), wire))).view() == wire.view(),
            "a message survives the wire");
  }
  return 1;
}

std::vector<std::string> MessageSeeds() {
  std::vector<std::string> seeds{
      std::string(Pack({"", "one", std::string(200, 'x')}).bytes.view())};
  for (const Message& message : SampleMessages(FuzzChain())) {
    seeds.emplace_back(Flatten(Encode(message)).view());
  }
  return seeds;
}

}  // namespace

const FuzzTarget kFuzzBlock{"block", [](std::string_view input) { return RunHeader(input, false); },
                            BlockSeeds};
const FuzzTarget kFuzzSkip{"skip", [](std::string_view input) { return RunHeader(input, true); },
                           SkipSeeds};
const FuzzTarget kFuzzCheckpoint{"checkpoint", RunCheckpoint, CheckpointSeeds};
const FuzzTarget kFuzzMessage{"message", RunMessage, MessageSeeds};

}  // namespace bowhead
