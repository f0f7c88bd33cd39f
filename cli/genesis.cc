#include "cli/genesis.h"

#include <memory>

#include "cli/check.h"
#include "cli/command.h"
#include "cli/keygen.h"
#include "cli/output.h"
#include "cli/shell.h"
#include "config/committee_file.h"
#include "config/files.h"
#include "config/member_file.h"
#include "config/node_file.h"

namespace bowhead {
namespace {

namespace fs = std::filesystem;

struct Options {
  std::string directory;
  std::vector<std::string> member_files;
  int base_port = kBasePortDefault;
  int validators = 4;
  Parameters parameters;
  bool json = false;
};

Chain WriteCommitteeOfMembers(const Command& command, const Options& options) {
  if (command.Given("--base-port")) {
    throw UsageError("--base-port does not go with --member: each member file has its address");
  }
  const std::vector<Member> members =
      ReadMemberFiles({options.member_files.begin(), options.member_files.end()});
  if (command.Given("--validators") && options.validators != std::ssize(members)) {
    throw UsageError("--validators is {}, but there are {} members", options.validators,
                     members.size());
  }
  Chain chain({options.parameters, members});
  WriteNewFile(CommitteePath(options.directory), FormatCommittee(chain.committee()));
  return chain;
}

void Genesis(const Command& command, const Options& options) {
  const bool local = options.member_files.empty();
  const Chain chain = local ? WriteLocalCommittee(options.directory, options.validators,
                                                  options.parameters, options.base_port)
                            : WriteCommitteeOfMembers(command, options);
  if (options.json) return PrintLine(ChainJson(chain).Dump());
  PrintLine(DescribeChain(chain));
  PrintLine(local
                ? "Start each validator as in: bowhead run --config " +
                      ShellQuote(NodeConfigPath(options.directory, 0))
                : fmt::format("Send {} to every operator, and compare what `bowhead check` prints.",
                              CommitteePath(options.directory).string()));
}

void Define(Command command) {
  const auto options = std::make_shared<Options>();
  command.Required("--dir", options->directory, "Where to write")
      .Option("--member", options->member_files,
              "Files from `bowhead keygen`; without them, a committee on this host")
      .Option("--base-port", options->base_port, "Validator I takes three ports from this + 10 I")
      .Flag("--json", options->json, "Print JSON")
      .CommitteeOptions(options->validators, options->parameters)
      .Example("bowhead genesis --dir net --validators 6 --rule odontoceti")
      .Example("bowhead genesis --dir . --member alice.toml bob.toml carol.toml dave.toml")
      .Action([command, options] { Genesis(command, *options); });
}

const Registration kRegistration(22, "genesis", "Make a committee", Define);

}  // namespace

fs::path CommitteePath(const fs::path& directory) { return directory / kCommitteeFile; }

fs::path NodeConfigPath(const fs::path& directory, int validator) {
  return directory / fmt::format("node-{}", validator) / kNodeFile;
}

void CheckBasePort(int base_port, int validators) {
  const int base_port_max = kPortMax - kHttpPortOffset - kPortsPerValidator * (validators - 1);
  if (base_port < 1 || base_port > base_port_max) {
    throw UsageError("--base-port is {}, but for {} validators must be from 1 to {}", base_port,
                     validators, base_port_max);
  }
}

Chain WriteLocalCommittee(const fs::path& directory, int validators, const Parameters& parameters,
                          int base_port) {
  // Refuses an absurd size before keys are made for it.
  ResolveFaults(validators, parameters.faults);
  CheckBasePort(base_port, validators);
  const auto address = [&](int i) {
    return Address{"127.0.0.1", base_port + kPortsPerValidator * i};
  };
  const auto home = [&](int i) { return NodeConfigPath(directory, i).parent_path(); };

  RequireAbsent(CommitteePath(directory));
  std::vector<NewValidator> made;
  Committee committee{parameters, {}};
  for (int i = 0; i < validators; ++i) {
    NewValidator::RequireRoom(home(i));
    committee.members.push_back(made.emplace_back(home(i).filename(), address(i)).member());
  }
  Chain chain(committee);
  for (int i = 0; i < validators; ++i) {
    made[i].Write(home(i), FormatNodeFile(CommitteePath(".."), address(i), std::nullopt));
  }
  // Last, so that a directory with this file is complete.
  WriteNewFile(CommitteePath(directory), FormatCommittee(chain.committee()));
  return chain;
}

}  // namespace bowhead
