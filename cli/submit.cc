#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <deque>
#include <memory>

#include "base/limits.h"
#include "bowhead/v1/ledger.pb.h"
#include "cli/node_options.h"
#include "cli/output.h"
#include "config/text.h"

namespace bowhead {
namespace {

// One read makes one request, which this keeps within the limits on bytes and on transactions.
constexpr size_t kReadBytesMax = 256 * limits::kKiB;
constexpr size_t kUnansweredRequestsMax = 32;

struct Options {
  NodeOptions node;
  std::vector<std::string> transactions;
  bool hex = false;
  Duration timeout = std::chrono::seconds(30);
  bool json = false;
};

// Throws InvalidInput.
std::string Decode(std::string_view text, bool hex) {
  std::string transaction = hex ? FromHex(text) : std::string(text);
  if (transaction.size() > limits::kTransactionBytesMax) {
    throw InvalidInput("a transaction is at most {} bytes", limits::kTransactionBytesMax);
  }
  return transaction;
}

void PrintPlaces(const v1::Receipt& receipt, int count, bool json) {
  const uint64_t index = receipt.commit_index();
  std::string text;
  for (int i = 0; i < count; ++i) {
    const uint64_t position = receipt.first_position() + i;
    text += json ? Json().Set("commit_index", index).Set("position", position).Dump()
                 : fmt::format("committed at {}:{}", index, position);
    text += '\n';
  }
  Print(text);
}

// Standard input as transactions, one for each line that is not empty.
class Input {
 public:
  explicit Input(bool hex) : hex_(hex) {}

  bool ended() const { return ended_; }
  // What is wrong with the line at which the input was cut short.
  const std::optional<std::string>& problem() const { return problem_; }

  static bool Waiting() {
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    return poll(&input, 1, 0) > 0;
  }

  // Blocks until there is more input, and gives the lines that it completes.
  v1::SubmitRequest Read() {
    v1::SubmitRequest request;
    try {
      Fill();
      size_t start = 0;
      for (size_t end = 0; (end = buffer_.find('\n', start)) != std::string::npos; ++line_) {
        std::string_view line = std::string_view(buffer_).substr(start, end - start);
        start = end + 1;
        if (line_ == 1 && line.starts_with(kByteOrderMark))
          line.remove_prefix(kByteOrderMark.size());
        if (line.ends_with('\r')) line.remove_suffix(1);
        if (!line.empty()) request.add_transactions(Decode(line, hex_));
      }
      buffer_.erase(0, start);
      // A line with no end must not fill the memory. This one is too long even as hex.
      if (buffer_.size() > 3 * limits::kTransactionBytesMax) Decode(buffer_, /*hex=*/false);
    } catch (const InvalidInput& error) {
      problem_ = fmt::format("line {}: {}", line_, error.what());
      ended_ = true;
    }
    return request;
  }

 private:
  void Fill() {
    const size_t held = buffer_.size();
    buffer_.resize(held + kReadBytesMax);
    const ssize_t count = read(STDIN_FILENO, &buffer_[held], kReadBytesMax);
    if (count < 0) throw InvalidInput("cannot read standard input: {}", std::strerror(errno));
    buffer_.resize(held + count);
    ended_ = count == 0;
    if (ended_) buffer_ += '\n';
    if (line_ == 1 && (buffer_.starts_with("\xff\xfe") || buffer_.starts_with("\xfe\xff"))) {
      throw InvalidInput("the input is UTF-16; save it as UTF-8, or give bytes with --hex");
    }
  }

  bool hex_;
  std::string buffer_;
  int64_t line_ = 1;
  bool ended_ = false;
  std::optional<std::string> problem_;
};

void SubmitLines(const Client& client, const Options& options) {
  Input input(options.hex);
  Call call = client.Open(kSubmitStream);
  // The number of transactions in each request.
  std::deque<int> unanswered;
  bool open = true;
  while (!unanswered.empty() || !input.ended()) {
    const bool room = open && !input.ended() && unanswered.size() < kUnansweredRequestsMax;
    if (room && (unanswered.empty() || Input::Waiting())) {
      const v1::SubmitRequest request = input.Read();
      if (request.transactions().empty()) continue;
      open = call.Send(request, /*last=*/false, options.timeout);
      unanswered.push_back(request.transactions_size());
      continue;
    }
    v1::Receipt receipt;
    if (unanswered.empty() || !call.Receive(receipt, options.timeout)) {
      throw CallError(CallError::Kind::kUnknown, client.address() + " ended the stream early");
    }
    PrintPlaces(receipt, unanswered.front(), options.json);
    unanswered.pop_front();
  }
  if (input.problem()) {
    throw UsageError("{}; nothing was submitted from that line on", *input.problem());
  }
}

void SubmitArguments(const Client& client, const Options& options) {
  v1::SubmitRequest request;
  try {
    for (const std::string& text : options.transactions) {
      request.add_transactions(Decode(text, options.hex));
    }
  } catch (const InvalidInput& error) {
    throw UsageError("transaction {}: {}; nothing was submitted", request.transactions_size() + 1,
                     error.what());
  }
  PrintPlaces(client.Ask<v1::Receipt>(kSubmit, request, options.timeout),
              request.transactions_size(), options.json);
}

void Submit(const Options& options) {
  const Client client = options.node.Connect();
  // A node that is out of reach now leaves no doubt about the outcome.
  client.GetStatus();
  try {
    options.transactions.empty() ? SubmitLines(client, options) : SubmitArguments(client, options);
  } catch (const CallError& error) {
    throw Error("{}. Transactions with no place printed {}", error.what(),
                error.kind() == CallError::Kind::kRefused
                    ? "were not taken"
                    : "may still commit: look for them with `bowhead tail`");
  }
}

void Define(Command command) {
  const auto options = std::make_shared<Options>();
  options->node.Define(command);
  command
      .Option("transactions", options->transactions,
              "Committed together, in this order (default: each line of standard input)")
      .Flag("--hex", options->hex, "Transactions are given in hex")
      .Option("--timeout", options->timeout, "How long to wait for a receipt")
      .Flag("--json", options->json, "Print a JSON object for each transaction")
      .Example("bowhead submit --node 127.0.0.1:7601 hello world")
      .Action([options] { Submit(*options); });
}

const Registration kRegistration(50, "submit", "Submit transactions, and print the place of each",
                                 Define);

}  // namespace
}  // namespace bowhead
