#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/json.h"
#include "base/time.h"

namespace truestatus::serve {

inline Time Now() { return std::chrono::floor<Seconds>(std::chrono::system_clock::now()); }

// One line of JSON for each event, with "time", "level", "msg" and the fields. For any thread.
class Log {
 public:
  using Sink = std::function<void(const std::string& line)>;

  Log();  // To standard error.
  explicit Log(Sink sink) : sink_(std::move(sink)) {}

  void Info(std::string_view message, const Json& fields = {}) { Write("info", message, fields); }
  void Warn(std::string_view message, const Json& fields = {}) { Write("warn", message, fields); }
  // Adds the fields "error", "cause" and "next".
  void Warn(std::string_view message, const Error& error, Json fields = {});

 private:
  void Write(std::string_view level, std::string_view message, const Json& fields);

  std::mutex mutex_;
  Sink sink_;
};

}  // namespace truestatus::serve
