#include <bit>
#include <charconv>

#include "base/quantity.h"
#include "decode/decoder.h"
#include "decode/fields.h"
#include "decode/piece.h"

// Capture files store digests, so the hash is our own and must stay as it is.
namespace truestatus::decode {
namespace {

constexpr uint64_t kNothing = 0;  // Absent, null, and lists and maps with nothing in them.

uint64_t Combine(uint64_t first, uint64_t second) {
  uint64_t mixed = (std::rotl(first, 23) ^ second) * 0x9E3779B97F4A7C15U + first + 1;
  mixed = (mixed ^ mixed >> 31U) * 0xD6E8FEB86659FD93U;
  return mixed ^ mixed >> 29U;
}

uint64_t HashText(std::string_view text) {
  uint64_t hash = 0xCBF29CE484222325U;  // FNV-1a
  for (const char letter : text)
    hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001B3U;
  return hash;
}

bool HoldsQuantities(std::string_view key) {
  return key == "limits" || key == "requests" || key == "overhead" || key == "sizeLimit" ||
         key == "divisor";
}

// Scalars count by their text, since YAML does not always keep their type.
uint64_t HashScalar(const Value& value, bool quantity) {
  std::string_view text = value.Text();
  if (const std::optional<Quantity> amount = quantity ? ParseQuantity(text) : std::nullopt) {
    return Combine(1, std::bit_cast<uint64_t>(static_cast<double>(*amount)));
  }
  if (!value.is_text() && text.ends_with(".0")) text.remove_suffix(2);
  return HashText(text);
}

uint64_t HashValue(const Value& value, std::string_view under, bool quantities) {
  uint64_t hash = kNothing;
  if (value.is_array()) {
    value.ForEach(
        [&](const Value& element) { hash = Combine(hash, HashValue(element, "", false)); });
  } else if (value.is_object()) {
    value.ForEachMember([&](std::string_view key, const Value& member) {
      if (key == "$patch" || (key == "pod-template-hash" && under == "labels")) return;
      const uint64_t content = HashValue(member, key, quantities || HoldsQuantities(key));
      if (content != kNothing) hash += Combine(HashText(key), content);  // A sum has no order.
    });
  } else if (value) {
    hash = HashScalar(value, quantities);
  }
  return hash;
}

}  // namespace

uint64_t DigestOf(const Value& pod_template) {
  const Value stored = pod_template.Peek(kDigestKey);
  if (!stored) return HashValue(pod_template, "", false);
  const std::string_view hex = stored.Text();
  uint64_t digest = 0;
  const char* const end = hex.data() + hex.size();
  if (hex.size() != 16 || std::from_chars(hex.data(), end, digest, 16).ptr != end) {
    stored.Reject("16 hex digits");
  }
  return digest;
}

Result<uint64_t> TemplateDigest(std::string_view template_json) {
  Parser parser;
  const Result<Value> pod_template = parser.Parse(template_json);
  RETURN_IF_ERROR(pod_template);
  const uint64_t digest = DigestOf(*pod_template);
  if (std::string fault = pod_template->TakeFault(); !fault.empty())
    return Malformed(std::move(fault));
  return digest;
}

}  // namespace truestatus::decode
