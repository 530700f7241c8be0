#pragma once

#include <string_view>

#include "base/json_fwd.h"
#include "capture/capture.h"
#include "decode/value.h"

// The first and the last line of a capture, in both directions.
namespace truestatus::capture {

inline constexpr int kFormatVersion = 1;
// How every capture begins, of whatever version.
inline constexpr std::string_view kMagic = R"({"kind":"truestatus-capture",)";

Json HeadRecord(const live::Request& request);
Json EndRecord(const verify::Examination& examination);
// It comes before anything of that custom kind, and replaces the reader's own definition.
Json DefinitionRecord(model::Kind kind);
void ReadDefinition(const decode::Value& record);

Json KeyRecord(const model::ObjectKey& key);

// What makes no sense is left as the fault of the record's Parser.
void ReadHead(const decode::Value& record, Capture& capture);
void ReadEnd(const decode::Value& record, verify::Examination& examination);
model::ObjectKey ReadKey(const decode::Value& record);

}  // namespace truestatus::capture
