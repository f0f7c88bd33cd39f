#pragma once

#include "storage/reader.h"
#include "storage/records.h"

namespace bowhead {

// Reads the newest checkpoint, the commits after it and the blocks above the floor. Throws
// StoreDamage.
Recovered RecoverFrom(const Reader& reader);

}  // namespace bowhead
