#include "cli/names_output.h"

#include <fmt/core.h>

#include <iostream>
#include <set>

#include "base/text.h"
#include "report/outcome.h"
#include "report/words.h"

namespace truestatus::cli {
namespace {

// Why it must not go down the pipe; empty if it may.
std::string WhyLeftOut(const model::ObjectKey& key, const Examined& examined) {
  if (key.kind->namespaced && key.ns != examined.scope.ns) return "is in another namespace";
  if (examined.examination.cluster.FindMeta(key) == nullptr) return "does not exist";
  // A dump may hold any text, and xargs would split it.
  return ShellWord(key.str()) == key.str() ? "" : "has a name that would need quoting";
}

}  // namespace

Result<> RequireOneNamespace(const ExamineFlags& flags) {
  const char* const cause = "kubectl would act on an object of the same name elsewhere";
  if (flags.is_fleet())
    return Misuse("-o name needs one context", cause, "name one --context, or use -o json");
  if (flags.scope.all_namespaces || (!flags.from.empty() && flags.scope.ns.empty()))
    return Misuse("-o name needs one namespace", cause, "name one with -n, or use -o json");
  return {};
}

void PrintNames(const Examined& examined) {
  const verify::Report& result = examined.examination.report;
  std::set<model::ObjectKey> seen;
  std::vector<std::string> remarks;
  bool printed = false;
  for (const verify::Finding& finding : result.findings) {
    const model::ObjectKey& key = finding.object.key;
    if (finding.verdict != verify::Verdict::kWrong || !seen.insert(key).second) continue;
    if (const std::string why = WhyLeftOut(key, examined); !why.empty()) {
      remarks.push_back(fmt::format("Left out: {}, which {}.", report::Subject(key), why));
    } else {
      std::cout << Lowercase(model::KindAndGroup(key.kind->name, key.kind->api_version)) << '/'
                << key.name.view() << '\n';
      printed = true;
    }
  }
  std::cout.flush();
  if (report::OutcomeOf(result) == report::Outcome::kClean) return;
  remarks.push_back(report::BottomLine(result));
  for (const std::string& gap : report::GapTexts(result.gaps))
    remarks.push_back("Not checked: " + gap + ".");
  if (printed && examined.origin) {
    remarks.push_back(
        fmt::format("These names are for: kubectl {}",
                    Trim(examined.origin->flags + " -n " + ShellWord(examined.scope.ns))));
  }
  for (const std::string& remark : remarks) std::cerr << Printable(remark) << '\n';
}

}  // namespace truestatus::cli
