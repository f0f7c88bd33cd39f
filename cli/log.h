#pragma once

#include <string>

namespace bowhead {

// Points spdlog's default logger at standard error. Throws UsageError for an unknown name.
void StartLog(const std::string& format, const std::string& level);

// Says why the command ends, at any level: as a line of the log if that is JSON.
void ReportFailure(const char* cause);

}  // namespace bowhead
