#include "cli/keygen.h"

#include <memory>
#include <utility>

#include "base/bytes.h"
#include "cli/command.h"
#include "cli/output.h"
#include "config/certificates.h"
#include "config/files.h"
#include "config/key_file.h"
#include "config/member_file.h"
#include "config/node_file.h"
#include "storage/open.h"

namespace bowhead {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMemberFile = "member.toml";

struct Options {
  std::string directory;
  std::string name;
  std::string address;
  std::optional<std::string> listen;
  bool json = false;
};

void Keygen(const Options& options) {
  const std::string name = At("--name", [&] { return ParseMemberName(options.name); });
  const Address address = At("--address", [&] { return ParseMemberAddress(options.address); });
  std::optional<Address> listen;
  if (options.listen) listen = At("--listen", [&] { return ParseAddress(*options.listen); });

  const fs::path directory = options.directory;
  const NewValidator validator(name, address);
  NewValidator::RequireRoom(directory);
  validator.Write(directory, FormatNodeFile(kCommitteeFile, address, listen));

  const std::string member_file = directory / kMemberFile;
  const std::string key = ToHex(ViewOf(validator.member().public_key));
  if (options.json) {
    PrintLine(
        Json().Set("name", name).Set("public_key", key).Set("member_file", member_file).Dump());
    return;
  }
  Print(
      fmt::format("Made the keys of {}, whose public key is {}.\n"
                  "Send {}, and nothing else, to whoever runs `bowhead genesis --member`.\n"
                  "Save the file that you get back as {}.\n",
                  name, key, member_file, (directory / kCommitteeFile).string()));
}

void Define(Command command) {
  const auto options = std::make_shared<Options>();
  command.Required("--dir", options->directory, "Where to keep the keys, node.toml and the store")
      .Required("--name", options->name, "What the committee calls this validator")
      .Required("--address", options->address, "HOST:PORT at which peers reach it")
      .Option("--listen", options->listen, "HOST:PORT to listen on, if not that port everywhere")
      .Flag("--json", options->json, "Print JSON")
      .Example("bowhead keygen --dir alice --name alice --address alice.example.org:7600")
      .Action([options] { Keygen(*options); });
}

const Registration kRegistration(21, "keygen", "Make a validator's keys and its public member file",
                                 Define);

}  // namespace

NewValidator::NewValidator(std::string name, const Address& address) {
  TlsIdentity tls = MakePeerIdentity();
  tls_key_ = std::move(tls.private_key);
  member_ = {std::move(name), address.ToString(), SigningKey(seed_).public_key(),
             std::move(tls.certificate)};
}

void NewValidator::RequireRoom(const fs::path& directory) {
  for (const char* name :
       {kSigningKeyFile, kTlsKeyFile, kMemberFile, kNodeFile, kSignedRoundFile}) {
    RequireAbsent(directory / name);
  }
  // An empty directory may be a disk that was mounted for the store.
  const fs::path data = directory / kDataDirectory;
  if (!fs::is_directory(data) || !fs::is_empty(data)) RequireAbsent(data);
}

void NewValidator::Write(const fs::path& directory, const std::string& node_file) const {
  WriteNewFile(directory / kSigningKeyFile, FormatSigningKey(seed_), Access::kSecret);
  WriteNewFile(directory / kTlsKeyFile, tls_key_, Access::kSecret);
  CreateStore(directory / kDataDirectory, member_.public_key);
  WriteNewFile(directory / kNodeFile, node_file);
  WriteNewFile(directory / kMemberFile, FormatMember(member_));
}

}  // namespace bowhead
