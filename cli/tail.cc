#include <fmt/chrono.h>

#include <chrono>
#include <memory>

#include "bowhead/v1/ledger.pb.h"
#include "cli/node_options.h"
#include "cli/output.h"

namespace bowhead {
namespace {

using Clock = std::chrono::steady_clock;

// Each acknowledgement costs the node a sync.
constexpr std::chrono::seconds kAcknowledgeInterval{1};

struct Options {
  NodeOptions node;
  std::optional<uint64_t> from;
  bool follow = false;
  std::optional<std::string> consumer;
  bool remove = false;
  bool json = false;
};

std::string AsText(const v1::CommitPiece& piece) {
  const std::string time =
      fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(static_cast<time_t>(piece.timestamp_ms() / 1000)),
                  piece.timestamp_ms() % 1000);
  std::string text;
  uint64_t position = piece.first_position();
  for (const std::string& transaction : piece.transactions()) {
    text += fmt::format("{} {}:{} {}\n", time, piece.index(), position++, QuoteBytes(transaction));
  }
  return text;
}

std::string AsJson(const v1::CommitPiece& piece) {
  Json transactions = Json::List();
  for (const std::string& transaction : piece.transactions()) {
    transactions.Append(ToHex(transaction));
  }
  Json json;
  json.Set("index", piece.index())
      .Set("digest", ToHex(piece.digest()))
      .Set("timestamp_ms", piece.timestamp_ms())
      .Set("first_position", piece.first_position())
      .Set("transactions", transactions)
      .Set("last", piece.last());
  return json.Dump() + '\n';
}

// The first commit that the node will send.
uint64_t FirstIndex(const Options& options, const v1::Status& status) {
  if (options.from.value_or(0) > 0) return *options.from;
  for (const auto& consumer : status.consumers()) {
    if (consumer.name() == options.consumer) return consumer.acknowledged() + 1;
  }
  return std::max<uint64_t>(status.first_commit_index(), 1);
}

void Acknowledge(const Client& client, const std::string& consumer, uint64_t index) {
  v1::AcknowledgeRequest request;
  request.set_consumer(consumer);
  request.set_index(index);
  client.Ask<v1::AcknowledgeReply>(kAcknowledge, request);
}

void RemoveConsumer(const Options& options) {
  if (!options.consumer) throw UsageError("--remove needs --consumer NAME");
  v1::RemoveConsumerRequest request;
  request.set_consumer(*options.consumer);
  options.node.Connect().Ask<v1::RemoveConsumerReply>(kRemoveConsumer, request);
}

void Tail(const Options& options) {
  const Client client = options.node.Connect();
  const v1::Status status = client.GetStatus();
  if (!options.follow && FirstIndex(options, status) > status.commit_index()) return;

  v1::SubscribeRequest request;
  request.set_from_index(options.from.value_or(0));
  request.set_consumer(options.consumer.value_or(""));
  Call call = client.Open(kSubscribe, request);
  Clock::time_point acknowledged = Clock::now();
  // Keepalive notices a dead node, and a live one may rightly have nothing to say.
  for (v1::CommitPiece piece; call.Receive(piece, std::nullopt);) {
    Print(options.json ? AsJson(piece) : AsText(piece));
    if (!piece.last()) continue;
    const bool done = !options.follow && piece.index() >= status.commit_index();
    if (options.consumer && (done || Clock::now() - acknowledged >= kAcknowledgeInterval)) {
      Acknowledge(client, *options.consumer, piece.index());
      acknowledged = Clock::now();
    }
    if (done) return;
  }
  throw Error("{} ended the subscription; go on with --from", client.address());
}

void Define(Command command) {
  const auto options = std::make_shared<Options>();
  options->node.Define(command);
  command
      .Option("--from", options->from,
              "First commit to print (default: the consumer's next, or else the first held)")
      .Flag("--follow", options->follow, "Go on printing new commits")
      .Option("--consumer", options->consumer,
              "Acknowledge what is printed under this name; the node keeps the rest for it")
      .Flag("--remove", options->remove, "Make the node forget the consumer, and print nothing")
      .Flag("--json", options->json, "Print a JSON object for each commit, or piece of a large one")
      .Example("bowhead tail --node 127.0.0.1:7601 --follow")
      .Action([options] { options->remove ? RemoveConsumer(*options) : Tail(*options); });
}

const Registration kRegistration(51, "tail", "Print the ledger", Define);

}  // namespace
}  // namespace bowhead
