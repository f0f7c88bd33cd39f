#include "network/log.h"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace bowhead {

void LogInfo(std::string_view line) { spdlog::info(line); }

void LogWarning(std::string_view line) { spdlog::warn(line); }

std::string ForLog(std::string_view text) {
  constexpr size_t kBytesMax = 500;
  std::string printable(text.substr(0, kBytesMax));
  std::ranges::replace_if(printable, [](char byte) { return byte < ' ' || byte > '~'; }, '?');
  return printable;
}

bool LimitedLog::Warn(const std::string& cause, std::string_view line) {
  const auto now = std::chrono::steady_clock::now();
  const std::scoped_lock lock(mutex_);
  History& history = causes_[cause];
  if (now < history.quiet_until) {
    ++history.left_out;
    return false;
  }
  LogWarning(history.left_out == 0
                 ? std::string(line)
                 : fmt::format("{} ({} like it left out)", line, history.left_out));
  history = {.quiet_until = now + kPeriod};
  return true;
}

}  // namespace bowhead
