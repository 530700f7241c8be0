#include "kinds/custom/catalog.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "base/json.h"
#include "base/text.h"
#include "kinds/custom/custom.h"
#include "kinds/registry.h"

namespace truestatus::kinds {
namespace {

// A Kind points to the KindInfo, from which DefinitionOf gets the rest with no lock.
struct CatalogEntry : model::KindInfo {
  Definition definition;
  bool defined = false;
  bool confirmed = false;  // Its names are not guessed.
};

struct Catalog {
  static Catalog& Get() {
    static Catalog& catalog = *new Catalog;
    return catalog;
  }

  std::mutex mutex;
  std::map<std::string, CatalogEntry> entries;  // By KindInfo::id.
};

// As kubectl guesses where it cannot ask.
std::string GuessPlural(std::string_view kind) {
  const std::string lower = Lowercase(kind);
  if (lower.ends_with('y') && !lower.ends_with("ay") && !lower.ends_with("ey"))
    return lower.substr(0, lower.size() - 1) + "ies";
  return lower + (lower.ends_with('s') ? "es" : "s");
}

Definition OnlyNames(model::KindSighting names) {
  if (names.plural.empty()) names.plural = GuessPlural(names.name);
  Json json{{"apiVersion", names.api_version},
            {"kind", names.name},
            {"plural", names.plural},
            {"scope", names.namespaced ? "Namespaced" : "Cluster"}};
  for (const std::string_view name : Split(names.short_names, ',')) {
    if (!name.empty()) json["shortNames"].push_back(name);
  }
  if (names.status_raises_generation) json["observedGeneration"] = false;
  Definition definition{.json = DumpJson(json)};
  if (names.status_raises_generation) definition.observed_generation.clear();
  definition.names = std::move(names);
  return definition;
}

bool Install(CatalogEntry& entry, Definition definition) {
  entry.definition = std::move(definition);
  const model::KindSighting& names = entry.definition.names;
  static_cast<model::KindInfo&>(entry) = {
      .name = names.name,
      .api_version = names.api_version,
      .plural = names.plural,
      .short_name = names.short_names,
      .namespaced = names.namespaced,
      .optional = true,
      .custom = true,
      .counted = !entry.definition.counts.empty() || !entry.definition.conditions.empty()};
  return Register(DescribeCustom(model::Kind(entry)));
}

bool RestsOn(const Definition& definition, std::string_view id) {
  return std::ranges::any_of(definition.children, [&](const ChildGroup& group) {
    return group.kind->custom && (group.kind->id() == id || RestsOn(DefinitionOf(group.kind), id));
  });
}

}  // namespace

Result<> Define(std::string_view text, const std::string& origin) {
  Result<std::vector<Definition>> definitions = ParseDefinitions(text, origin);
  RETURN_IF_ERROR(definitions);
  Catalog& catalog = Catalog::Get();
  for (Definition& definition : *definitions) {
    const std::string id = model::KindAndGroup(definition.names.name, definition.names.api_version);
    const std::string what =
        fmt::format("a definition has a mistake at {}:{}", origin, definition.line);
    if (RestsOn(definition, id))
      return Fail({ErrorCode::kBadInput, what, id + " would be among its own children"});
    if (!model::AddCustomKind(definition.names))
      return Fail({ErrorCode::kBadInput, what, "there are too many kinds"});
    CatalogEntry& entry = catalog.entries.at(id);
    entry.defined = true;
    Install(entry, std::move(definition));
  }
  return {};
}

Result<> DefineShipped() {
  const std::initializer_list<std::pair<const char*, std::string_view>> files{
#include "shipped_kinds.inc"
  };
  for (const auto& [name, text] : files) RETURN_IF_ERROR(Define(text, name));
  return {};
}

const Definition& DefinitionOf(model::Kind kind) {
  return static_cast<const CatalogEntry&>(*kind).definition;
}

}  // namespace truestatus::kinds

namespace truestatus::model {

std::optional<Kind> AddCustomKind(const KindSighting& sighting) {
  const std::string id = KindAndGroup(sighting.name, sighting.api_version);
  if (id == "Secret" || id == "ConfigMap" || sighting.name.empty()) return std::nullopt;
  kinds::Catalog& catalog = kinds::Catalog::Get();
  const std::scoped_lock lock(catalog.mutex);
  const auto [held, added] = catalog.entries.try_emplace(id);
  kinds::CatalogEntry& entry = held->second;
  if (added && !kinds::Install(entry, kinds::OnlyNames(sighting))) {
    catalog.entries.erase(held);
    return std::nullopt;
  }
  // In a dump, a CRD may follow its objects, and an object with a namespace a manifest with none.
  KindSighting names = entry.definition.names;
  const bool by_crd = !sighting.plural.empty() && !entry.confirmed;
  entry.confirmed = entry.confirmed || !sighting.plural.empty();
  if (!added && !entry.defined &&
      (by_crd || (!entry.confirmed && sighting.namespaced && !names.namespaced))) {
    names.namespaced = true;
    kinds::Install(entry, kinds::OnlyNames(by_crd ? sighting : names));
  }
  return Kind(entry);
}

}  // namespace truestatus::model
