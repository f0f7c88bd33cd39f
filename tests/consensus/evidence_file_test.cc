#include "inspect/evidence_file.h"

#include <boost/algorithm/string/replace.hpp>

#include "consensus/codec.h"
#include "tests/consensus/helpers.h"

namespace bowhead {
namespace {

using ::testing::HasSubstr;

class EvidenceFile : public ::testing::Test {
 protected:
  static std::string File(const std::vector<Evidence>& pairs) {
    v1::GetEvidenceReply reply;
    for (const Evidence& pair : pairs) ToProto(pair, reply.add_evidence());
    return ToJson(reply);
  }
  std::string Refused(const std::string& file) const {
    return Refusal([&] { VerifyEvidence(chain_, file); });
  }

  const TestChain chain_;
  const TestDag blocks_{chain_, "* | * b' | *"};
  const Evidence twins_{blocks_["b2"].message, blocks_["b2'"].message};
};

TEST_F(EvidenceFile, ProvesTwinsAndASkipOverABlock) {
  const Parcel skip = chain_.Skip(blocks_.Ref("d1"), blocks_.Ref("a3"));
  const auto proven = VerifyEvidence(chain_, File({twins_, {skip.message, blocks_["d2"].message}}));
  ASSERT_EQ(proven.size(), 2);
  EXPECT_EQ(proven[0].second->top, blocks_.Ref("b2'"));
  EXPECT_EQ(proven[1].first->top, skip.message->top);
  EXPECT_TRUE(VerifyEvidence(chain_, File({})).empty());
}

TEST_F(EvidenceFile, NobodyCanBeFramed) {
  const Parcel forged = SignBlock(chain_, *twins_.first->block(), {}, chain_.SignerOf(kA));
  EXPECT_THAT(Refused(File({twins_, {twins_.first, forged.message}})),
              HasSubstr("evidence[1]: validator 1's block of round 2 has a wrong signature"));
  EXPECT_THAT(Refused(File({{twins_.first, twins_.first}})), HasSubstr("proves nothing"));
  EXPECT_THAT(Refused(File({{twins_.first, blocks_["b3"].message}})), HasSubstr("proves nothing"));
  EXPECT_THAT(Refusal([&] { VerifyEvidence(TestChain(4, {.depth = 9}), File({twins_})); }),
              HasSubstr("wrong signature"));
}

TEST_F(EvidenceFile, DamageIsRefusedWithItsPlace) {
  EXPECT_THAT(Refused(boost::replace_last_copy(File({twins_}), R"(ure":")", R"(ure":"zz)")),
              HasSubstr("evidence[0].second.signature: expected pairs of hexadecimal digits"));
  EXPECT_THAT(Refused("{}"), HasSubstr(R"("evidence" is missing)"));
}

}  // namespace
}  // namespace bowhead
