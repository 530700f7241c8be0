#pragma once

#include <string_view>

#include "base/json_fwd.h"
#include "capture/capture.h"

// The first and the last line of a capture, in both directions.
namespace truestatus::capture {

inline constexpr int kFormatVersion = 1;
// How every capture begins, of whatever version.
inline constexpr std::string_view kMagic = R"({"kind":"truestatus-capture",)";

Json HeadRecord(const live::Request& request);
Json EndRecord(const verify::Examination& examination);

// An error has only a cause.
Result<> ReadHead(const Json& record, Capture& capture);
Result<> ReadEnd(const Json& record, verify::Examination& examination);

Json KeyRecord(const model::ObjectKey& key);
Result<model::ObjectKey> ReadKey(const Json& record);

}  // namespace truestatus::capture
