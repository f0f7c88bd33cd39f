// Proofs of equivocation as a JSON document. docs/dag.md describes the format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bowhead/v1/admin.pb.h"
#include "consensus/signed.h"

namespace bowhead {

// Holds only what was signed, so that a reader has nothing to take on trust.
std::string ToJson(const v1::GetEvidenceReply& reply);

// Returns the pairs if every one conflicts and is signed by a member of this chain. Otherwise it
// throws InvalidInput with the place and the cause.
std::vector<Evidence> VerifyEvidence(const Chain& chain, std::string_view json);

}  // namespace bowhead
