#include "inspect/evidence_file.h"

#include "consensus/codec.h"
#include "consensus/message.h"
#include "inspect/document.h"

namespace bowhead {
namespace {

Document ToDocument(const v1::Signed& message) {
  const bool block = message.has_block();
  return {{block ? "block" : "skip", ToHex(block ? message.block() : message.skip())},
          {"signature", ToHex(message.signature())}};
}

std::string BytesFrom(const Field& field) {
  const std::string& hex = field.Text();
  try {
    return FromHex(hex);
  } catch (const InvalidInput& error) {
    field.Fail(error.what());
  }
}

void Read(const Field& field, v1::Signed* out) {
  if (field.Has("skip")) {
    out->set_skip(BytesFrom(field["skip"]));
  } else {
    out->set_block(BytesFrom(field["block"]));
  }
  out->set_signature(BytesFrom(field["signature"]));
}

}  // namespace

std::string ToJson(const v1::GetEvidenceReply& reply) {
  Document list = Document::array();
  for (const v1::Evidence& pair : reply.evidence()) {
    list.push_back({{"first", ToDocument(pair.first())}, {"second", ToDocument(pair.second())}});
  }
  return Document{{"evidence", list}}.dump();
}

std::vector<Evidence> VerifyEvidence(const Chain& chain, std::string_view json) {
  const Document document = ParseDocument(json);
  const Field root(document);
  const Field list = root["evidence"];
  std::vector<Evidence> proven;
  for (size_t index = 0; index < list.size(); ++index) {
    const Field pair = list.At(index);
    v1::Evidence proto;
    Read(pair["first"], proto.mutable_first());
    Read(pair["second"], proto.mutable_second());
    try {
      CheckSignatures(chain, proven.emplace_back(FromProto(chain, proto)));
    } catch (const InvalidInput& error) {
      pair.Fail(error.what());
    }
  }
  return proven;
}

}  // namespace bowhead
