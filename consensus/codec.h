// Between consensus values and their Protobuf forms. Every FromProto checks ranges against the
// chain, and throws InvalidInput.
#pragma once

#include "bowhead/v1/block.pb.h"
#include "bowhead/v1/peer.pb.h"
#include "consensus/commit.h"
#include "consensus/signed.h"

namespace bowhead {

void ToProto(const BlockRef& ref, v1::Reference* out);
void ToProto(const BlockHeader& header, v1::BlockHeader* out);
void ToProto(const SkipHeader& header, v1::SkipHeader* out);
void ToProto(const Signed& message, v1::Signed* out);
void ToProto(const Evidence& evidence, v1::Evidence* out);
void ToProto(const CommitterState& state, v1::CommitterState* out);
void ToProto(const Checkpoint& checkpoint, v1::Checkpoint* out);

BlockRef FromProto(const Chain& chain, const v1::Reference& in);
// Includes CheckHeader, but not CheckSignature.
SignedPtr FromProto(const Chain& chain, const v1::Signed& in);
// Includes Conflict, but not CheckSignature.
Evidence FromProto(const Chain& chain, const v1::Evidence& in);
CommitterState FromProto(const Chain& chain, const v1::CommitterState& in);
Checkpoint FromProto(const Chain& chain, const v1::Checkpoint& in);

// A round, an index or a timestamp.
int64_t CheckedOrdinal(uint64_t number, std::string_view what);

}  // namespace bowhead
