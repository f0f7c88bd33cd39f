#include <memory>

#include "base/error.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/shell.h"
#include "config/client_credentials.h"
#include "config/units.h"

namespace bowhead {
namespace {

constexpr int kDaysMax = 36500;

struct Options {
  std::string directory;
  std::string authority;
  std::vector<std::string> hosts;
  std::string name;
  int days = kCertificateLifetime.count();

  std::chrono::days Lifetime() const {
    CheckRange("--days", days, 1, kDaysMax);
    return std::chrono::days(days);
  }
};

void DefineAuthority(Command command) {
  const auto options = std::make_shared<Options>();
  options->days = kAuthorityLifetime.count();
  command.Required("--dir", options->directory, "Where to write ca.crt and ca.key")
      .Option("--days", options->days, "How long it is valid")
      .Example("bowhead credentials authority --dir authority")
      .Action([options] {
        SaveAuthority(options->directory, MakeAuthority(options->Lifetime()));
        PrintLine(fmt::format("Made an authority in {}. Whoever has its ca.key can admit clients.",
                              options->directory));
      });
}

std::shared_ptr<Options> IssueOptions(Command& command) {
  auto options = std::make_shared<Options>();
  command.Required("--authority", options->authority, "The authority's directory")
      .Required("--dir", options->directory, "Where to write ca.crt, tls.crt and tls.key")
      .Option("--days", options->days, "How long they are valid");
  return options;
}

template <typename Subject, typename Issuer>
void Issue(const Options& options, Issuer issue, const Subject& subject) {
  const TlsIdentity authority = LoadAuthority(options.authority);
  const TlsIdentity issued = issue(authority, subject, options.Lifetime());
  SaveTlsCredentials(options.directory,
                     {authority.certificate, issued.certificate, issued.private_key});
}

void DefineServer(Command command) {
  const auto options = IssueOptions(command);
  command.Required("--host", options->hosts, "Every name and IP address that clients dial")
      .Example(
          "bowhead credentials server --authority authority --dir alice/tls "
          "--host alice.example.org localhost")
      .Action([options] {
        Issue(*options, IssueServer, options->hosts);
        PrintLine(
            fmt::format("Made a server's credentials in {}. In node.toml, set client_tls to "
                        "that directory and client_listen to an address that clients reach.",
                        options->directory));
      });
}

void DefineClient(Command command) {
  const auto options = IssueOptions(command);
  command.Required("--name", options->name, "Who the client is")
      .Example("bowhead credentials client --authority authority --dir shop --name shop")
      .Action([options] {
        Issue(*options, IssueClient, options->name);
        PrintLine("Made a client's credentials. Use them with --tls " +
                  ShellQuote(options->directory));
      });
}

void Define(Command command) {
  DefineAuthority(command.Subcommand("authority", "Make the authority that issues the others"));
  DefineServer(command.Subcommand("server", "Issue credentials for a validator's client port"));
  DefineClient(command.Subcommand("client", "Issue credentials for a client"));
  command.Example("bowhead credentials authority --dir authority");
}

const Registration kRegistration(24, "credentials", "Make TLS credentials for the client port",
                                 Define);

}  // namespace
}  // namespace bowhead
