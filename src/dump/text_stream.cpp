#include "dump/text_stream.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "dump/json_stream.h"
#include "dump/lines.h"
#include "dump/yaml_stream.h"

namespace truestatus::dump {
namespace {

constexpr size_t kLongestPreamble = size_t{256} << 10U;
constexpr size_t kOpeningBytes = 1024;  // Enough to tell what a line opens.

bool IsIndentedYaml(std::string_view text) {
  const std::string_view content = Trim(text);
  return text.starts_with(' ') && (content.starts_with("- ") || !YamlKeyOf(content).empty());
}

class TextReader {
 public:
  TextReader(Input& input, const decode::PieceSink& sink)
      : input_(input), sink_(sink), json_(sink) {}

  Result<Surroundings> Read() {
    Result<Surroundings> read = ReadAll();
    RETURN_IF_ERROR(json_.Flush());
    return read;
  }

 private:
  // What the lines so far leave open.
  enum class After : uint8_t { kStart, kYaml, kIndentedYaml, kTable, kBreak };

  Result<Surroundings> ReadAll() {
    while (found_ || passed_ <= kLongestPreamble) {
      SkipBlankLines();
      const std::string_view text = input_.Peek(kOpeningBytes).substr(0, kOpeningBytes);
      if (text.empty()) return surroundings_;
      if (text.starts_with(kByteOrderMark)) {
        input_.Take(kByteOrderMark.size());
        continue;
      }
      surroundings_.blank = false;
      RETURN_IF_ERROR(ReadFrom(text));
    }
    if (surroundings_.unread.empty()) {
      surroundings_.unread = fmt::format("no Kubernetes objects start within the limit of {} KiB",
                                         kLongestPreamble >> 10U);
    }
    return surroundings_;
  }

  Result<> ReadFrom(std::string_view text) {
    const Opening opening = OpeningOf(text);
    const bool unfinished =
        opening == Opening::kYaml ? after_ == After::kYaml : after_ < After::kTable;
    if (unfinished && IsIndentedYaml(text)) {
      return decode::MalformedAt(
          line_, found_ ? fmt::format("the YAML goes on, though line {} broke it off", yaml_end_)
                        : "this is the middle of YAML whose start is missing");
    }
    if (opening == Opening::kJson || opening == Opening::kBreak || opening == Opening::kLogs ||
        (after_ == After::kStart && !text.starts_with(' '))) {
      after_ = After::kBreak;
    }
    switch (opening) {
      case Opening::kJson:
        return ReadJson();
      case Opening::kYaml:
        found_ = true;
        after_ = text.starts_with(' ') ? After::kIndentedYaml : After::kYaml;
        RETURN_IF_ERROR(json_.Flush());
        RETURN_IF_ERROR(ReadYaml(input_, line_, sink_));
        yaml_end_ = line_;
        return {};
      case Opening::kDebris:
        return decode::MalformedAt(line_, "this is the middle of JSON whose start is missing");
      case Opening::kLogs:
        return SkipLogs();
      case Opening::kTable:
        surroundings_.table = true;
        after_ = After::kTable;
        break;
      case Opening::kComplaint:
        if (surroundings_.complaint.empty()) {
          surroundings_.complaint = Trim(input_.PeekLine().substr(0, 300));
        }
        break;
      default:
        return PassProse(text);
    }
    SkipLine();
    return {};
  }

  Result<> PassProse(std::string_view text) {
    // Ansible prints a result after "ok: [localhost] => " or "localhost | SUCCESS => ".
    if (const size_t arrow = text.find(" => {"); arrow < text.find('\n')) {
      Pass(text.substr(0, arrow + 4));
      return ReadJson();
    }
    if (text.starts_with(kFence) && OpeningOf(text.substr(kFence.size())) <= Opening::kYaml) {
      return decode::MalformedAt(line_, kFenceOnData);
    }
    const std::string_view line = input_.PeekLine();
    // Only a stored object has this key. A description may quote it in an annotation.
    const bool of_object = after_ != After::kTable &&
                           (Holds(line, "resourceVersion: ") || Holds(line, "resourceVersion\":") ||
                            Holds(line, kUnmarkedUtf16));
    if (surroundings_.unread.empty() && (of_object || Holds(line, "apiVersion"))) {
      surroundings_.unread = fmt::format(
          "line {}: {}", line_,
          Trim(line).starts_with('>')
              ? "the data is quoted as in a mail, with '>' before each line"
              : "it looks like part of an object, but is neither JSON nor YAML from its start");
    }
    if (of_object) return decode::Malformed(surroundings_.unread);
    SkipLine();
    return {};
  }

  Result<> ReadJson() {
    found_ = true;
    return json_.Read(input_, line_);
  }

  // A log with no final line break leaves the end mark in mid-line.
  Result<> SkipLogs() {
    constexpr std::string_view kEndMark = "==== END logs for ";
    const size_t first_line = line_;
    for (std::string_view text = input_.PeekLine(); !text.empty(); text = input_.PeekLine()) {
      if (text.find(kEndMark) != std::string_view::npos) {
        SkipLine();
        return {};
      }
      const bool goes_on = !text.ends_with('\n') && text.size() > kEndMark.size();
      Pass(goes_on ? text.substr(0, text.size() - kEndMark.size()) : text);
    }
    return decode::MalformedAt(first_line, "the dump is cut off in the logs that start here");
  }

  // Leaves the indentation of the next line, which matters to YAML.
  void SkipBlankLines() {
    for (;;) {
      const std::string_view text = input_.Peek(kOpeningBytes);
      const auto is_space = [](char byte) { return IsBlank(byte) || byte == '\x1E'; };
      std::string_view blank(text.begin(), std::ranges::find_if_not(text, is_space));
      if (blank.size() < text.size() && blank.size() < kOpeningBytes / 2) {
        Pass(blank.substr(0, blank.find_last_of("\n\r\x1E") + 1));
        return;
      }
      if (blank.empty()) return;
      Pass(blank);
    }
  }

  void SkipLine() {
    for (bool ended = false; !ended && (found_ || passed_ <= kLongestPreamble);) {
      const std::string_view text = input_.PeekLine();
      ended = text.empty() || text.ends_with('\n');
      Pass(text);
    }
  }

  void Pass(std::string_view text) {
    line_ += static_cast<size_t>(std::ranges::count(text, '\n'));
    passed_ += text.size();
    input_.Take(text.size());
  }

  Input& input_;
  const decode::PieceSink& sink_;
  JsonStream json_;
  Surroundings surroundings_;
  size_t line_ = 1;
  size_t passed_ = 0;
  size_t yaml_end_ = 0;
  bool found_ = false;
  After after_ = After::kStart;
};

}  // namespace

Result<Surroundings> ReadText(Input& input, const decode::PieceSink& sink) {
  Result<Surroundings> surroundings = TextReader(input, sink).Read();
  // A failure of the source looks like text that is cut off, and is the better explanation.
  RETURN_IF_ERROR(input.status());
  return surroundings;
}

}  // namespace truestatus::dump
