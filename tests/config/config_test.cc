#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cstdlib>

#include "base/bytes.h"
#include "config/client_credentials.h"
#include "config/key_file.h"
#include "config/member_file.h"
#include "config/node_file.h"
#include "config/units.h"
#include "consensus/chain.h"

namespace bowhead {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using boost::replace_all_copy;
using boost::replace_first_copy;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

template <typename Action>
std::string Refusal(Action action) {
  try {
    action();
  } catch (const UsageError& error) {
    return error.what();
  }
  return "accepted";
}

std::string Setting(const std::string& key, const std::string& value) {
  return key + " = " + value;
}

TEST(Units, SizesAndDurationsReadAsPeopleWriteThem) {
  EXPECT_EQ(ParseSize("512"), 512U);
  EXPECT_EQ(ParseSize("64MiB"), 64U << 20);
  EXPECT_EQ(ParseSize(" 1.5 gib "), 1536U << 20);
  EXPECT_EQ(ParseSize("2MB"), 2'000'000U);
  EXPECT_EQ(ParseSize("4096TiB"), 1ULL << 52);
  EXPECT_EQ(ParseDuration("0"), 0ms);
  EXPECT_EQ(ParseDuration("0.25s"), 250ms);
  EXPECT_EQ(ParseDuration("2 min"), 120s);
  EXPECT_EQ(ParseNumber<int>("010"), 10);
  EXPECT_EQ(FormatSize(1536U << 20), "1536MiB");
  EXPECT_EQ(FormatDuration(90s), "90s");
}

TEST(Units, WhatCouldBeMisreadIsRefused) {
  for (const char* text : {"", "MiB", "-1B", "1,5GiB", "1e3", "8G", "0.1B", "4097TiB", "inf", "nan",
                           "0x10", "1 000", "5s"}) {
    EXPECT_THAT(Refusal([&] { ParseSize(text); }), HasSubstr(fmt::format("\"{}\"", text)));
  }
  EXPECT_THAT(Refusal([] { ParseBudget("8"); }), HasSubstr("has no unit"));
  EXPECT_THAT(Refusal([] { ParseDuration("1m30s"); }), HasSubstr("wrong unit"));
  EXPECT_THAT(Refusal([] { ParseNumber<uint64_t>("-1"); }), HasSubstr("from 0 up"));
  EXPECT_THAT(Refusal([] { ParseNumber<double>("nan"); }), HasSubstr("not a number"));
}

TEST(Address, HasOneSpelling) {
  EXPECT_EQ(ParseAddress(" Alice.Example.ORG:7600 ").ToString(), "alice.example.org:7600");
  EXPECT_EQ(ParseAddress("[2001:DB8:0:0::01]:65535").ToString(), "[2001:db8::1]:65535");
  EXPECT_EQ(ParseAddress("192.0.2.1:1").ToString(), "192.0.2.1:1");
}

TEST(Address, MalformedOnesAreRefused) {
  for (const char* text : {"",
                           "host",
                           "host:",
                           ":7600",
                           "[]:7600",
                           "::1:7600",
                           "[::1]",
                           "host:0",
                           "host:65536",
                           "host:-1",
                           "host:76a",
                           "192.0.2:7600",
                           "192.0.2.256:7600",
                           "010.0.0.1:7600",
                           "a..b:7600",
                           "http://host:7600",
                           "a b:7600",
                           "a\"b:7600",
                           "a\nb:7600",
                           "a,DNS:b:7600",
                           "$(id):7600"}) {
    EXPECT_NE(Refusal([&] { ParseAddress(text); }), "accepted") << text;
  }
}

TEST(Address, ANameThatOnlyLooksLikeLoopbackIsNot) {
  for (const char* text : {"localhost:1", "127.0.0.1:1", "127.9.9.9:1", "[::1]:1"}) {
    EXPECT_TRUE(ParseAddress(text).IsLoopback()) << text;
  }
  for (const char* text : {"127.example.org:1", "localhost.example.org:1", "0.0.0.0:1", "[::]:1"}) {
    EXPECT_FALSE(ParseAddress(text).IsLoopback()) << text;
  }
}

// A directory with a committee of four, and the files of its second member.
class Files : public testing::Test {
 protected:
  Files() {
    std::string pattern = fs::temp_directory_path() / "bowhead-config-XXXXXX";
    directory_ = mkdtemp(pattern.data());
    for (const std::string name : {"alice", "bob", "carol", "dave"}) {
      const KeySeed seed = SigningKey::RandomSeed();
      const TlsIdentity tls = MakePeerIdentity();
      committee_.members.push_back(
          {name, name + ".example.org:7600", SigningKey(seed).public_key(), tls.certificate});
      if (name != "bob") continue;
      Write(kSigningKeyFile, FormatSigningKey(seed));
      Write(kTlsKeyFile, tls.private_key);
    }
    text_ = FormatCommittee(Chain(committee_).committee());
    Write(kCommitteeFile, text_);
  }
  ~Files() override { fs::remove_all(directory_); }

  static void Check(const Committee& committee) { const Chain chain(committee); }

  fs::path Write(const std::string& name, const std::string& text) const {
    fs::path path = directory_ / name;
    fs::remove(path);
    WriteNewFile(path, text, Access::kSecret);
    return path;
  }
  std::string Read(const std::string& name) const { return ReadTextFile(directory_ / name); }
  Committee ReadCommittee(const std::string& text) const {
    return ReadCommitteeFile(Write(kCommitteeFile, text), Check);
  }
  NodeConfig ReadNode(const std::string& text) const {
    return ReadNodeFile(Write(kNodeFile, text), Check);
  }
  std::string NodeRefusal(const std::string& text) const {
    return Refusal([&] { ReadNode(text); });
  }

  // Puts `after` in place of `before`, and expects a refusal that names that line and the cause.
  void ExpectRefused(const std::string& before, const std::string& after,
                     const std::string& cause) const {
    const size_t offset = text_.find(before);
    ASSERT_NE(offset, std::string::npos) << before;
    const auto line = 1 + std::ranges::count(text_.substr(0, offset), '\n');
    EXPECT_THAT(Refusal([&] { ReadCommittee(replace_first_copy(text_, before, after)); }),
                AllOf(HasSubstr(fmt::format("committee.toml:{}: ", line)), HasSubstr(cause)))
        << after;
  }
  // The line of the committee file that sets the key.
  std::string LineOf(const std::string& key) const {
    const size_t start = text_.find('\n' + key + " = ") + 1;
    return text_.substr(start, text_.find('\n', start) - start);
  }
  std::string KeyOf(int member) const {
    return ToHex(ViewOf(committee_.members[member].public_key));
  }
  static std::string CertificateLines(const std::string& pem) {
    return "certificate = \"\"\"\n" + pem;
  }

  fs::path directory_;
  Committee committee_;
  std::string text_;
};

TEST_F(Files, EveryParameterSurvivesWritingAndReading) {
  for (const FaultRequest& faults :
       {FaultRequest{.rule = "mahi-mahi", .wave = 5}, FaultRequest{.rule = "orcaella", .link = 2},
        FaultRequest{.rule = "finwhale"}, FaultRequest{.rule = "hydrozoan", .byzantine = 0}}) {
    committee_.parameters = {faults, 2, 3, 80, 10, 20, PacemakerKind::kViewPace, 1500us, 90s};
    const Chain written(committee_);
    EXPECT_EQ(Chain(ReadCommittee(FormatCommittee(written.committee()))).summary(),
              written.summary());
  }
}

TEST_F(Files, HandEditsAndWindowsSavesLeaveTheCommitteeAsItWas) {
  const std::string edits[] = {
      "\xEF\xBB\xBF" + replace_all_copy(text_, "\n", "\r\n"),
      replace_all_copy(text_, "\n", "\n\t"),
      replace_all_copy(text_, " = ", "="),
      replace_all_copy(text_, "\n", "  \n\n"),
      text_.substr(0, text_.size() - 1),
      replace_first_copy(text_, "rule = \"mysticeti\"", "Rule = ' Mysticeti '  # ours"),
      replace_first_copy(text_, "leaders_max = 4", "leaders-max = \"4\""),
      replace_first_copy(text_, "threshold = 96", "threshold = \"96%\""),
      replace_first_copy(text_, "250ms", "0.25 S"),
      replace_first_copy(text_, "depth = 256", ""),
      replace_first_copy(text_, "bob.example.org", "Bob.Example.org"),
      replace_first_copy(text_, KeyOf(0), replace_all_copy(KeyOf(0), "a", "A"))};
  for (const std::string& edit : edits) {
    EXPECT_EQ(FormatCommittee(Chain(ReadCommittee(edit)).committee()), text_) << edit;
  }
}

TEST_F(Files, MistakesAreRefusedWithTheLineAndTheCause) {
  ExpectRefused("timeout =", "timout =", "unknown key \"timout\": did you mean timeout?");
  ExpectRefused("name = \"bob\"", "depth = 9", "the keys below this [[heading]] are name");
  ExpectRefused("\"250ms\"", "\"250MiB\"", "wrong unit \"MiB\"");
  ExpectRefused("\"250ms\"", "250", "has no unit");
  ExpectRefused("\"250ms\"", "250ms", "timeout = \"250ms\"");
  ExpectRefused("depth = 256", "depth = 2.5", "not a whole number");
  ExpectRefused("depth = 256", "depth = [256]", "must be a number or text");
  ExpectRefused("depth = 256", "interval = 9", "redefine");
  ExpectRefused("reactive", "eager", "choose reactive or viewpace");
  ExpectRefused("mysticeti", "minnow", "refuted");
  ExpectRefused("leaders_max = 4", "wave = 4", "a parameter of mahi-mahi");
  ExpectRefused("validators = 4", "validators = 5", "the file has 4 members");
  ExpectRefused("mysticeti", "odontoceti", "n >= 5f+1");
  ExpectRefused("\"bob\"", "\"../bob\"", "will not do as a name");
  ExpectRefused("\"bob\"", "\"bob.\"", "will not do as a name");
  ExpectRefused("bob.example.org", "0.0.0.0", "peers cannot dial");
  ExpectRefused("bob.example.org:7600", "bob.example.org", "not HOST:PORT");
}

TEST_F(Files, TheFaultClassMustBeStated) {
  for (const std::string key : {"rule", "validators", "byzantine", "crash"}) {
    EXPECT_THAT(Refusal([&] { ReadCommittee(replace_first_copy(text_, LineOf(key), "")); }),
                HasSubstr("committee.toml: " + key + " is missing"));
  }
}

TEST_F(Files, DuplicateMembersAreRefused) {
  ExpectRefused("\"carol\"", "\"Alice\"", "Alice has the same name as the member at");
  ExpectRefused("carol.example.org", "ALICE.example.org", "carol has the same address");
  ExpectRefused(KeyOf(2), KeyOf(0), "carol has the same public_key");
  ExpectRefused(CertificateLines(committee_.members[2].certificate),
                CertificateLines(committee_.members[0].certificate),
                "carol has the same certificate");
}

TEST_F(Files, WeakKeysAndUnfitCertificatesAreRefused) {
  // Points of order 4, 1 and 2, and a number that is no point's canonical form.
  for (const std::string& key : {std::string(64, '0'), "01" + std::string(62, '0'),
                                 "ec" + std::string(60, 'f') + "7f", std::string(64, 'f')}) {
    ExpectRefused(KeyOf(1), key, "the key is weak");
  }
  ExpectRefused(KeyOf(1), KeyOf(1).substr(2), "31 bytes, not 32");
  ExpectRefused(KeyOf(1), std::string(64, 'z'), "hex");

  const TlsIdentity authority = MakeAuthority(kAuthorityLifetime);
  const std::string own = CertificateLines(committee_.members[1].certificate);
  ExpectRefused(own, CertificateLines(authority.certificate), "could issue other certificates");
  ExpectRefused(
      own, CertificateLines(IssueServer(authority, {"bowhead"}, kCertificateLifetime).certificate),
      "not self-signed");
  ExpectRefused(own, own.substr(0, own.size() / 2), "not a whole certificate");
}

TEST_F(Files, EveryParameterIsHeldToItsRange) {
  struct Range {
    std::string key;
    std::vector<std::string> inside;
    std::vector<std::string> outside;
  };
  const std::vector<Range> ranges = {
      {"validators", {"4"}, {"0", "3", "129"}},
      {"byzantine", {"0", "1"}, {"129"}},
      {"crash", {"0"}, {"129"}},
      {"leaders", {"1", "4"}, {"0", "5"}},
      {"leaders_max", {"1", "4"}, {"0", "5"}},
      {"threshold", {"1", "100"}, {"0", "101", "0.96"}},
      {"interval", {"3", "255"}, {"0", "2", "256"}},
      {"depth", {"65", "4096"}, {"0", "3", "4097"}},
      {"timeout", {"'1ms'", "'10m'"}, {"0", "'999us'", "'601s'", "'-1s'", "'99999999d'"}},
      {"heartbeat", {"'1ms'", "'10m'"}, {"0", "'999us'", "'601s'", "'-1s'", "'99999999d'"}}};
  for (auto [key, inside, outside] : ranges) {
    for (const std::string& value : inside) {
      EXPECT_NO_THROW(ReadCommittee(replace_first_copy(text_, LineOf(key), Setting(key, value))))
          << key << " = " << value;
    }
    outside.insert(outside.end(), {"-1", "2147483647", "-2147483648", "9223372036854775807", "inf",
                                   "nan", "true", "''"});
    for (const std::string& value : outside) ExpectRefused(LineOf(key), Setting(key, value), key);
  }
  // An inverted pair.
  EXPECT_THAT(Refusal([&] { ReadCommittee(replace_first_copy(text_, "= 256", "= 64")); }),
              HasSubstr("interval is 64, but must be from 3 to 63"));
}

TEST_F(Files, EachRulesOwnParameterIsHeldToItsRange) {
  for (const auto& [rule, key] : {std::pair{"mahi-mahi", "wave"},
                                  {"orcaella", "link"},
                                  {"finwhale", "fast_misses"},
                                  {"hydrozoan", "slack"}}) {
    for (const int value : {-1, 129, 2147483647}) {
      ExpectRefused(LineOf("rule"), fmt::format("{} = {}\nrule = '{}'", key, value, rule), key);
    }
    ExpectRefused(LineOf("rule"), fmt::format("rule = '{}'\n{} = 9", rule, key), "does not hold");
  }
}

TEST_F(Files, WhatIsNotTextIsRefused) {
  EXPECT_THAT(Refusal([&] { ReadCommittee(std::string("\xFF\xFEr\0u\0", 6)); }),
              HasSubstr("committee.toml is binary or UTF-16: save it as UTF-8"));
  EXPECT_THAT(Refusal([&] { ReadCommittee("\n# caf\xE9\n" + text_); }),
              AllOf(HasSubstr("committee.toml:2: "), HasSubstr("UTF-8")));
  EXPECT_THAT(Refusal([&] { ReadCommittee(std::string(kConfigFileBytesMax + 1, '#')); }),
              HasSubstr("not the right file"));
  EXPECT_THAT(Refusal([&] { ReadTextFile(directory_); }), HasSubstr("Is a directory"));
}

TEST_F(Files, AnEmptyNodeFileMeansTheDefaultsThatKeygenWrites) {
  const Address address = ParseAddress(committee_.members[1].address);
  for (const std::string& text : {std::string(), FormatNodeFile(kCommitteeFile, address, {})}) {
    const NodeConfig config = ReadNode(text);
    EXPECT_EQ(config.self.value, 1);
    EXPECT_EQ(config.data_directory, directory_ / "data");
    EXPECT_EQ(config.signed_round_file, directory_ / "signed-round");
    EXPECT_EQ(config.peer_listen, "[::]:7600");
    EXPECT_EQ(config.client_listen, "127.0.0.1:7601");
    EXPECT_EQ(config.http_listen, "127.0.0.1:7602");
    EXPECT_EQ(config.retain_bytes, 8ULL << 30);
    EXPECT_EQ(config.mempool_bytes, 32U << 20);
    EXPECT_FALSE(config.client_tls);
  }
}

TEST_F(Files, ThePeerPortFollowsTheAdvertisedAddressUnlessSet) {
  for (const auto& [advertised, bound] : {std::pair{"192.0.2.1:900", "0.0.0.0:900"},
                                          {"[2001:db8::1]:900", "[::]:900"},
                                          {"127.0.0.2:900", "127.0.0.2:900"}}) {
    Write(kCommitteeFile, replace_first_copy(text_, "bob.example.org:7600", advertised));
    EXPECT_EQ(ReadNode("").peer_listen, bound);
    EXPECT_EQ(ReadNode("peer_listen = '192.0.2.9:800'").peer_listen, "192.0.2.9:800");
  }
}

TEST_F(Files, NodeFilesAndKeysSavedOnWindowsWork) {
  for (const char* name : {kSigningKeyFile, kTlsKeyFile}) {
    Write(name, "\xEF\xBB\xBF" + replace_all_copy(Read(name), "\n", "\r\n"));
  }
  const NodeConfig config =
      ReadNode("\xEF\xBB\xBFRetain = \"1.5 gb\"\r\ndata = '/mnt/my disk/'\r\nmempool = '2MiB'");
  EXPECT_EQ(config.self.value, 1);
  EXPECT_EQ(config.retain_bytes, 1'500'000'000U);
  EXPECT_EQ(config.mempool_bytes, limits::kRequestBytesMax);
  EXPECT_EQ(config.data_directory, "/mnt/my disk");
  EXPECT_TRUE(config.tls_private_key.starts_with("-----BEGIN"));
}

TEST_F(Files, NodeSettingsAreRefusedWithTheLineAndTheCause) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"retian = '1GiB'", "did you mean retain?"},
      {"timeout = '1s'", "timeout is a setting of the whole committee"},
      {"retain = 8", "has no unit"},
      {"retain = '8h'", "wrong unit"},
      {"retain = '-1GiB'", "not a size"},
      {"retain = '9999TiB'", "too large"},
      {"mempool = 0", "cannot hold the largest request"},
      {"mempool = '2047KiB'", "cannot hold the largest request"},
      {"mempool = '9999TiB'", "too large"},
      {"data = ''", "expected a path"},
      {R"(data = 'D:\store')", "with / between its parts"},
      {R"(data = "stores\new")", "with / between its parts"},
      {"data = '~/store'", "not expanded"},
      {"committee = 'absent.toml'", "does not exist"},
      {"signing_key = 'absent'", "No such file"},
      {"signing_key = 'tls.key'", "not a signing key"},
      {"tls_key = 'signing.key'", "not a whole private key"},
      {"peer_listen = '[::]:0'", "from 1 to 65535"},
      {"client_listen = 7601", "not HOST:PORT"},
      {"client_listen = '0.0.0.0:7601'", "clients on other hosts need TLS"},
      {"client_listen = '127.0.0.1:7600'", "needs a port of its own"},
      {"http_listen = '0.0.0.0:7601'", "needs a port of its own"},
      {"http_listen = '127.0.0.1:65536'", "from 1 to 65535"},
      {"client_tls = 'absent'", "absent/tls.crt"}};
  for (const auto& [line, cause] : mistakes) {
    EXPECT_THAT(NodeRefusal(fmt::format("# Ours.\n{}\n", line)),
                AllOf(HasSubstr("node.toml:2: "), HasSubstr(cause)));
  }
  EXPECT_EQ(ReadNode("retain = 0").retain_bytes, 0U);
  EXPECT_THAT(NodeRefusal("peer_listen = '[::]:65535'"), HasSubstr("choose a lower one"));
  EXPECT_THAT(NodeRefusal(text_), HasSubstr("is a committee or member file"));
}

TEST_F(Files, KeysMustBeTheMembersOwnAndPrivateAndAreNeverQuoted) {
  const std::string key = Read(kSigningKeyFile);
  Write("other.key", FormatSigningKey(SigningKey::RandomSeed()));
  EXPECT_THAT(NodeRefusal("signing_key = 'other.key'"), HasSubstr("not the key of any member"));
  Write("other.key", MakePeerIdentity().private_key);
  EXPECT_THAT(NodeRefusal("tls_key = 'other.key'"), HasSubstr("not the key of bob's certificate"));
  Write("other.key", key + "?");
  EXPECT_THAT(NodeRefusal("signing_key = 'other.key'"),
              AllOf(HasSubstr("not a signing key"), Not(HasSubstr(key.substr(0, 8)))));
  EXPECT_THAT(Refusal([&] { ReadMemberFiles({directory_ / kSigningKeyFile}); }),
              AllOf(HasSubstr("signing.key:1"), Not(HasSubstr(key.substr(0, 8)))));
  fs::permissions(directory_ / kSigningKeyFile, fs::perms::others_read, fs::perm_options::add);
  EXPECT_THAT(NodeRefusal(""), HasSubstr("chmod it to 600"));
}

TEST_F(Files, ClientCredentialsMustMatchAndBeInDate) {
  const TlsIdentity authority = MakeAuthority(kAuthorityLifetime);
  const auto save = [&](const char* name, const TlsIdentity& issued) {
    SaveTlsCredentials(directory_ / name,
                       {authority.certificate, issued.certificate, issued.private_key});
  };
  const TlsIdentity server = IssueServer(authority, {"bob.example.org"}, kCertificateLifetime);
  save("good", server);
  save("mixed", {server.certificate, authority.private_key});
  save("expired", IssueServer(authority, {"bob.example.org"}, std::chrono::days(-1)));
  EXPECT_EQ(ReadNode("client_listen = '[::]:7601'\nclient_tls = 'good'").client_tls->certificate,
            server.certificate);
  EXPECT_THAT(NodeRefusal("client_tls = 'mixed'"), HasSubstr("mixed/tls.key is not the key of"));
  EXPECT_THAT(NodeRefusal("client_tls = 'expired'"), HasSubstr("issue a new one"));
}

TEST_F(Files, NothingIsWrittenOverAFileOrThroughALink) {
  fs::create_symlink(directory_ / "elsewhere", directory_ / "link");
  for (const char* name : {kCommitteeFile, "link"}) {
    EXPECT_THAT(Refusal([&] { WriteNewFile(directory_ / name, "new"); }),
                HasSubstr("never overwritten"));
  }
  EXPECT_EQ(Read(kCommitteeFile), text_);
  EXPECT_FALSE(fs::exists(directory_ / "elsewhere"));
}

}  // namespace
}  // namespace bowhead
