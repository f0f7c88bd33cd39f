#pragma once

#include <string>

namespace bowhead {

// Points spdlog's default logger at standard error. Throws UsageError for an unknown name.
void StartLog(const std::string& format, const std::string& level);

}  // namespace bowhead
