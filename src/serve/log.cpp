#include "serve/log.h"

#include <cstdio>

namespace truestatus::serve {

Log::Log()
    : sink_([](const std::string& line) { static_cast<void>(std::fputs(line.c_str(), stderr)); }) {}

void Log::Warn(std::string_view message, const Error& error, Json fields) {
  fields["error"] = error.what;
  if (!error.cause.empty()) fields["cause"] = error.cause;
  if (!error.next_step.empty()) fields["next"] = error.next_step;
  Warn(message, fields);
}

void Log::Write(std::string_view level, std::string_view message, const Json& fields) {
  Json line = {{"time", FormatTime(Now())}, {"level", level}, {"msg", message}};
  if (fields.is_object()) line.update(fields);
  // Only ASCII, so that text from a cluster cannot drive the terminal that shows the log.
  const std::string text =
      line.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
  const std::scoped_lock lock(mutex_);
  sink_(text + '\n');
}

}  // namespace truestatus::serve
