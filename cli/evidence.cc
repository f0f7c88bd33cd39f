#include <memory>

#include "cli/load.h"
#include "cli/node_options.h"
#include "cli/output.h"
#include "consensus/dossiers.h"
#include "inspect/evidence_file.h"
#include "inspect/input.h"

namespace bowhead {
namespace {

void DefineExport(Command command) {
  const auto node = std::make_shared<NodeOptions>();
  node->Define(command);
  command.Example("bowhead evidence export --node 127.0.0.1:7601 > evidence.json");
  command.Action([node] {
    PrintLine(ToJson(node->Connect().Ask<v1::GetEvidenceReply>("/bowhead.v1.Admin/GetEvidence",
                                                               v1::GetEvidenceRequest())));
  });
}

struct VerifyOptions {
  std::string committee;
  std::string file;
  bool json = false;
};

void Verify(const VerifyOptions& options) {
  const Chain chain = LoadChain(options.committee);
  std::vector<Evidence> proven;
  try {
    proven = VerifyEvidence(chain, ReadInput(options.file));
  } catch (const InvalidInput& error) {
    throw Error("{}: {}. The file is damaged or forged, or comes from another committee than {}",
                options.file, error.what(), options.committee);
  }
  if (proven.empty()) throw Error("{} holds no evidence against any validator", options.file);

  for (const Evidence& evidence : proven) {
    const ValidatorId author = evidence.first->author();
    const std::string first = ToHex(ViewOf(evidence.first->digest));
    const std::string second = ToHex(ViewOf(evidence.second->digest));
    PrintLine(
        options.json
            ? Json()
                  .Set("validator", author)
                  .Set("name", chain.member(author).name)
                  .Set("round", RoundOf(evidence))
                  .Set("digests", std::vector{first, second})
                  .Dump()
            : fmt::format("validator {} ({}) signed two messages for round {}: {:.16} and {:.16}",
                          author.value, QuoteBytes(chain.member(author).name),
                          RoundOf(evidence).value, first, second));
  }
}

void DefineVerify(Command command) {
  const auto options = std::make_shared<VerifyOptions>();
  command.Required("--committee", options->committee, "The committee file")
      .Required("EVIDENCE", options->file, "What `evidence export` printed; - is standard input")
      .Flag("--json", options->json, "Print one JSON object for each proof")
      .Example("bowhead evidence verify --committee committee.toml evidence.json");
  command.Action([options] { Verify(*options); });
}

void Define(Command command) {
  command.Example("bowhead evidence export --node 127.0.0.1:7601 > evidence.json");
  DefineExport(command.Subcommand("export", "Print the proofs that a validator holds, as JSON"));
  DefineVerify(command.Subcommand("verify", "Check proofs against the committee file, offline"));
}

const Registration kRegistration(81, "evidence", "Export or verify proofs of equivocation", Define);

}  // namespace
}  // namespace bowhead
