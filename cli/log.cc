#include "cli/log.h"

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <cstdio>
#include <memory>

#include "base/error.h"
#include "cli/output.h"
#include "config/text.h"

namespace bowhead {
namespace {

class MessageAsJson : public spdlog::custom_flag_formatter {
 public:
  void format(const spdlog::details::log_msg& message, const std::tm& /*time*/,
              spdlog::memory_buf_t& out) override {
    out.append(Json(std::string_view(message.payload.data(), message.payload.size())).Dump());
  }
  std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<MessageAsJson>();
  }
};

std::string Pattern(const std::string& format) {
  if (format == "text") return "%Y-%m-%dT%T.%eZ %l %v";
  if (format == "json") return R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l","message":%*})";
  throw UsageError("--log-format is \"{}\", but must be text or json", format);
}

spdlog::level::level_enum Level(const std::string& name) {
  const auto level = spdlog::level::from_str(name);
  if (level == spdlog::level::off && name != "off") {
    throw UsageError("--log-level is \"{}\", but must be debug, info, warning, error or off", name);
  }
  return level;
}

}  // namespace

void StartLog(const std::string& format, const std::string& level) {
  auto formatter = std::make_unique<spdlog::pattern_formatter>("", spdlog::pattern_time_type::utc);
  formatter->add_flag<MessageAsJson>('*').set_pattern(Pattern(ToLower(format)));
  spdlog::set_default_logger(spdlog::stderr_logger_mt(ToLower(format)));
  spdlog::set_formatter(std::move(formatter));
  spdlog::set_level(Level(ToLower(level)));
}

void ReportFailure(const char* cause) {
  if (const auto log = spdlog::get("json")) {
    log->set_level(spdlog::level::err);
    log->error("{}", cause);
  } else {
    std::fprintf(stderr, "bowhead: %s\n", cause);
  }
}

}  // namespace bowhead
