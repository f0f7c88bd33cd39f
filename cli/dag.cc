#include <algorithm>
#include <memory>

#include "bowhead/v1/admin.pb.h"
#include "cli/node_options.h"
#include "cli/output.h"
#include "inspect/dag_file.h"
#include "inspect/input.h"
#include "inspect/svg.h"

namespace bowhead {
namespace {

// Verdicts come from the rounds above a slot, so a picture of old rounds needs some of those too.
constexpr int64_t kRoundsAbovePicture = 16;

struct Range {
  void Define(Command& command) {
    command.Option("--rounds", rounds, "How many rounds")
        .Option("--to-round", to, "The last of them; by default the highest held");
  }
  void Check() const {
    const auto allowed = [](int64_t value) { return value >= 1 && value <= limits::kOrdinalMax; };
    if (!allowed(rounds) || !allowed(to.value_or(1))) {
      throw UsageError("--rounds and --to-round must be from 1 to {}", limits::kOrdinalMax);
    }
  }

  int64_t rounds = kWindowRoundsDefault;
  std::optional<int64_t> to;
};

std::string Export(const Client& client, const Range& range) {
  v1::ExportDagRequest request;
  request.set_rounds(range.rounds);
  request.set_to_round(range.to.value_or(0));
  Call call = client.Open("/bowhead.v1.Admin/ExportDag", request);
  std::string json;
  for (v1::ExportDagPiece piece; call.Receive(piece);) {
    json += piece.json();
    if (json.size() > kInputBytesMax) throw Error("the export is too large: lower --rounds");
  }
  if (ParseWindow(json).rounds.empty()) {
    throw Error(
        "{} holds none of those rounds. It keeps only the rounds above the floor that `bowhead "
        "status` shows",
        client.address());
  }
  return json;
}

Window ReadWindow(const std::string& path) {
  try {
    return ParseWindow(ReadInput(path));
  } catch (const InvalidInput& error) {
    throw UsageError("{}: {}", path, error.what());
  }
}

std::string Tabulate(const Window& window, std::span<const std::optional<Verdict>> verdicts) {
  Table table({"slot", "round", "leader", "verdict", "route", "block"});
  for (size_t index = 0; index < verdicts.size(); ++index) {
    const std::optional<Verdict>& verdict = verdicts[index];
    const Slot& slot = window.slots[index];
    const bool ahead = verdict && slot.round > window.committed_round.value_or(slot.round);
    table.Add({std::to_string(index), std::to_string(slot.round.value),
               std::to_string(slot.leader.value),
               fmt::format("{}{}", OutcomeOf(verdict), ahead ? " (provisional)" : ""),
               std::string(verdict ? NameOf(verdict->route) : "-"),
               verdict && verdict->block ? QuoteBytes(window.Find(*verdict->block).Id()) : "-"});
  }
  return table.ToString();
}

void DefineExport(Command command) {
  struct Options {
    NodeOptions node;
    Range range;
  };
  const auto options = std::make_shared<Options>();
  options->node.Define(command);
  options->range.Define(command);
  command.Example("bowhead dag export --node 127.0.0.1:7601 --rounds 100 > dag.json");
  command.Action([options] {
    options->range.Check();
    Print(Export(options->node.Connect(), options->range));
  });
}

void DefineDecide(Command command) {
  struct Options {
    std::vector<std::string> files;
    bool json = false;
  };
  const auto options = std::make_shared<Options>();
  command.Required("FILE", options->files, "DAG files; - is standard input")
      .Flag("--json", options->json, "Print one JSON object for each file")
      .Example("bowhead dag decide dag.json");
  command.Action([options] {
    for (const std::string& path : options->files) {
      const Window window = ReadWindow(path);
      const auto verdicts = Decide(window);
      if (options->json) {
        PrintLine(ToJson(window, verdicts));
        continue;
      }
      if (options->files.size() > 1) PrintLine(QuoteBytes(path));
      Print(Tabulate(window, verdicts));
    }
  });
}

void DefineDraw(Command command) {
  struct Options {
    std::optional<std::string> file;
    std::optional<std::string> node;
    TlsOption tls;
    Range range;
  };
  const auto options = std::make_shared<Options>();
  command.Option("FILE", options->file, "A DAG file; - is standard input")
      .Option("--node", options->node, "Or a validator's client address, as HOST:PORT")
      .Example("bowhead dag draw --node 127.0.0.1:7601 > dag.svg");
  options->tls.Define(command);
  options->range.Define(command);
  command.Action([options] {
    const Range& range = options->range;
    range.Check();
    if (options->file.has_value() == options->node.has_value()) {
      throw UsageError("give either a DAG file or --node");
    }
    const Range wider =
        range.to ? Range{range.rounds + kRoundsAbovePicture, *range.to + kRoundsAbovePicture}
                 : range;
    const Window window =
        options->file ? ReadWindow(*options->file)
                      : ParseWindow(Export(Client(*options->node, options->tls.Load()), wider));
    if (window.rounds.empty()) throw Error("{} has no block to draw", *options->file);
    const Round to = std::min(window.highest(), range.to ? Round(*range.to) : window.highest());
    if (to < window.lowest) {
      throw Error("the lowest round held is {}: raise --to-round", window.lowest.value);
    }
    Print(ToSvg(window, to - range.rounds + 1, to));
  });
}

void Define(Command command) {
  command.Example("bowhead dag export --node 127.0.0.1:7601 | bowhead dag decide -");
  DefineExport(command.Subcommand("export", "Print a window of a validator's DAG as JSON"));
  DefineDecide(command.Subcommand("decide", "Derive the verdict on every slot of a DAG file"));
  DefineDraw(command.Subcommand("draw", "Print a picture of a DAG as SVG"));
}

const Registration kRegistration(80, "dag", "Export, decide or draw a window of the DAG", Define);

}  // namespace
}  // namespace bowhead
