// Lines for spdlog's default logger, whose header is costly to include.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace bowhead {

void LogInfo(std::string_view line);
void LogWarning(std::string_view line);

// Makes foreign text fit for a log line: short, and printable ASCII.
std::string ForLog(std::string_view text);

// For lines that a peer or a client can cause. Thread-safe.
class LimitedLog {
 public:
  static constexpr std::chrono::seconds kPeriod{10};

  // Logs at most one line in a period for a cause, and says whether it logged this one. Causes must
  // come from a bounded set.
  bool Warn(const std::string& cause, std::string_view line);

 private:
  struct History {
    std::chrono::steady_clock::time_point quiet_until;
    int64_t left_out = 0;
  };

  std::mutex mutex_;
  std::map<std::string, History> causes_;
};

}  // namespace bowhead
