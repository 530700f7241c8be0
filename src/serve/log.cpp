#include "serve/log.h"

#include <cstdio>

#include "base/json.h"
#include "base/time.h"

namespace truestatus::serve {

Log::Log()
    : sink_([](const std::string& line) { static_cast<void>(std::fputs(line.c_str(), stderr)); }) {}

void Log::Info(std::string_view message, const Fields& fields) { Write("info", message, fields); }

void Log::Warn(std::string_view message, const Fields& fields) { Write("warn", message, fields); }

void Log::Warn(std::string_view message, const Error& error, Fields fields) {
  fields.emplace_back("error", error.what);
  if (!error.cause.empty()) fields.emplace_back("cause", error.cause);
  if (!error.next_step.empty()) fields.emplace_back("next", error.next_step);
  Warn(message, fields);
}

void Log::Write(std::string_view level, std::string_view message, const Fields& fields) {
  const Time now = std::chrono::floor<Seconds>(std::chrono::system_clock::now());
  Json line = {{"time", FormatTime(now)}, {"level", level}, {"msg", message}};
  for (const auto& [name, value] : fields) {
    Json& slot = line[std::string(name)];
    std::visit([&](const auto& held) { slot = held; }, value);
  }
  // Only ASCII, so that text from a cluster cannot drive the terminal that shows the log.
  const std::string text =
      line.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
  const std::scoped_lock lock(mutex_);
  sink_(text + '\n');
}

}  // namespace truestatus::serve
