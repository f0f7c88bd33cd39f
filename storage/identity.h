// Whose store this is, as a few lines of text.
#pragma once

#include <string>
#include <string_view>

#include "consensus/chain.h"

namespace bowhead {

inline constexpr int kStoreFormat = 1;

// Of a new key's store, which belongs to no chain yet.
std::string IdentityOf(const PublicKey& owner);
std::string IdentityOf(const Chain& chain, ValidatorId owner);

// Returns whether the identity names a chain. Throws UsageError, which calls the store `name`, if
// it is of another format, chain or owner.
bool CheckIdentity(std::string_view identity, std::string_view name, const Chain& chain,
                   ValidatorId owner);

}  // namespace bowhead
