#include "decode/yaml_transcoder.h"

#include "decode/yaml_builder.h"
#include "decode/yaml_events.h"

namespace truestatus::decode {

Result<> TranscodeYaml(std::string_view text, size_t first_line, Lists lists, Anchors& anchors,
                       const PieceSink& sink) {
  YamlEvents events(text, first_line);
  YamlBuilder builder(lists, anchors, sink);
  while (events.Next()) {
    if (events.type() == YAML_STREAM_END_EVENT) return {};
    RETURN_IF_ERROR(events.PassTo(builder));
  }
  return events.Failure();
}

}  // namespace truestatus::decode
