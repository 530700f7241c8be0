#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/error.h"

namespace truestatus::serve {

// One line of JSON for each event, with "time", "level", "msg" and the fields. For any thread.
class Log {
 public:
  using Fields = std::vector<std::pair<std::string_view, std::variant<std::string, int64_t>>>;
  using Sink = std::function<void(const std::string& line)>;

  Log();  // To standard error.
  explicit Log(Sink sink) : sink_(std::move(sink)) {}

  void Info(std::string_view message, const Fields& fields = {});
  void Warn(std::string_view message, const Fields& fields = {});
  // Adds the fields "error", "cause" and "next".
  void Warn(std::string_view message, const Error& error, Fields fields = {});

 private:
  void Write(std::string_view level, std::string_view message, const Fields& fields);

  std::mutex mutex_;
  Sink sink_;
};

}  // namespace truestatus::serve
