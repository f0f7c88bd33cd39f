#pragma once

#include <vector>

#include "consensus/commit.h"

namespace bowhead {

// The transactions in one piece. With its other fields, a piece is far below a stock client's limit
// of 4 MiB.
inline constexpr size_t kPieceBytesMax = limits::kMiB;

// The commit as bowhead.v1.CommitPiece messages, at least one. They share its payloads' bytes.
std::vector<Rope> ToPieces(const Commit& commit);

}  // namespace bowhead
