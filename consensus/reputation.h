// Leader reputation: validators whose blocks the others do not get in time leave the rotation.
#pragma once

#include "consensus/schedule_update.h"

namespace bowhead {

// A ScheduleUpdate. It sets `order`, leaving out at most f + c validators.
std::string UpdateRotation(const AnchorWindow& window, Schedule& next);

}  // namespace bowhead
