#include "report/html_chain.h"

#include <fmt/core.h>

#include <map>

#include "report/markup.h"
#include "verify/chain.h"

namespace truestatus::report {
namespace {

constexpr size_t kMostPerHop = 8;

std::string FactsHop(const verify::Finding& finding) {
  std::string html = "<li><div class=hop><small>The facts</small><ul>";
  for (const std::string& evidence : finding.evidence) html += "<li>" + Escaped(evidence);
  return html + "</ul></div></li>";
}

std::string FaultyHop(const verify::Finding& finding) {
  std::string html = fmt::format(
      "<li class=fault><div class=hop><small>{}</small><b>{}</b>",
      finding.verdict == verify::Verdict::kWrong ? "The wrong hop" : "The hop that disagrees",
      Escaped(finding.object.key.str()));
  if (!finding.fields.empty()) {
    html += "<table><tr><th>field<th>reported<th>actual";
    for (const verify::Field& field : finding.fields) {
      html += fmt::format("<tr><td>{}<td class=reported>{}<td class=actual>{}", Escaped(field.path),
                          Escaped(verify::ToText(field.reported)),
                          Escaped(verify::ToText(field.actual)));
    }
    html += "</table>";
  }
  return html + "</div></li>";
}

std::string MisledHop(std::span<const verify::Affected* const> misled) {
  std::string html = "<li>";
  for (const verify::Affected* affected : misled.first(std::min(misled.size(), kMostPerHop))) {
    html += fmt::format("<div class=hop><small>Affected</small><b>{}</b>{}</div>",
                        Escaped(affected->object.key.str()), Escaped(affected->effect));
  }
  if (misled.size() > kMostPerHop) {
    html += fmt::format("<div class=hop>and {} more</div>", misled.size() - kMostPerHop);
  }
  return html + "</li>";
}

}  // namespace

std::string ChainHtml(const verify::Finding& finding) {
  std::map<int, std::vector<const verify::Affected*>> by_height;
  for (const verify::Affected& affected : finding.affects) {
    by_height[verify::HopOf(affected.object.key.kind)].push_back(&affected);
  }
  std::string html = "<ol class=chain>" + FactsHop(finding) + FaultyHop(finding);
  for (const auto& [height, misled] : by_height) html += MisledHop(misled);
  return html + "</ol>";
}

}  // namespace truestatus::report
