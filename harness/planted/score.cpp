#include "harness/planted/score.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace grite::harness::planted {
namespace {

using Names = std::vector<std::string>;

bool among(const Names& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

bool reports(const Json& finding, const Fault& fault) {
  if (finding.at("mode") != fault.mode || !among(fault.subjects, finding.at("subject"))) return false;
  const Names named = finding.at("actor_names");
  if (fault.actors.size() == 1 && !named.empty() && named.front() != fault.actors.front()) return false;
  return std::ranges::all_of(fault.actors, [&](const auto& name) { return among(named, name); }) &&
         std::ranges::all_of(named, [&](const auto& name) {
           return among(fault.actors, name) || among(fault.counterparts, name);
         });
}

Json label_of(const Episode& episode) {
  constexpr std::array kKindNames = {"planted", "near_miss", "orderly"};
  return {{"episode", episode.name},
          {"kind", kKindNames.at(static_cast<std::size_t>(episode.kind))},
          {"about", episode.mode.empty() ? Json() : Json(episode.mode)},
          {"way", episode.way},
          {"venue", episode.venue}};
}

Json fault_json(const Fault& fault) {
  return {{"mode", fault.mode},
          {"subjects", fault.subjects},
          {"actors", fault.actors},
          {"counterparts", fault.counterparts}};
}

Json false_finding(const std::vector<Episode>& episodes, const Json& finding) {
  const Names named = finding.at("actor_names");
  const auto episode = std::ranges::find_if(episodes, [&](const Episode& candidate) {
    return !named.empty() && named.front().starts_with(candidate.name + "-");
  });
  Json row = label_of(episode != episodes.end() ? *episode : Episode{});
  row.update({{"mode", finding.at("mode")},
              {"subject", finding.at("subject")},
              {"actors", named},
              {"summary", finding.at("summary")}});
  return row;
}

Json mode_row(std::size_t index, const std::vector<Episode>& episodes, const Json& findings,
              const Json& missed) {
  const std::string mode(kModes.at(index));
  const auto episodes_of = [&](Kind kind) {
    return std::ranges::count_if(episodes,
                                 [&](const Episode& e) { return e.kind == kind && e.mode == mode; });
  };
  const auto rows_in = [&](const Json& rows) {
    return std::count_if(rows.begin(), rows.end(), [&](const Json& row) { return row.at("mode") == mode; });
  };
  std::int64_t planted = 0;
  for (const Episode& episode : episodes) planted += std::ranges::count(episode.faults, mode, &Fault::mode);
  const std::int64_t found = rows_in(findings);
  const std::int64_t hits = planted - rows_in(missed);
  const auto share_of = [&](std::int64_t all) {
    return all == 0 ? Json() : Json(static_cast<double>(hits) / static_cast<double>(all));
  };
  const std::int64_t percent = index < kStudyModes ? 100 : 95;
  return {{"mode", mode},
          {"episodes", episodes_of(Kind::planted)},
          {"near_misses", episodes_of(Kind::near_miss)},
          {"planted", planted},
          {"found", found},
          {"true_positives", hits},
          {"false_positives", found - hits},
          {"misses", planted - hits},
          {"precision", share_of(found)},
          {"recall", share_of(planted)},
          {"target", static_cast<double>(percent) / 100},
          {"met", hits > 0 && 100 * hits >= percent * std::max(found, planted)}};
}

}  // namespace

Json score(const std::vector<Episode>& episodes, const Json& findings) {
  std::vector<Json> unmatched(findings.begin(), findings.end());
  Json missed = Json::array();
  for (const Episode& episode : episodes) {
    for (const Fault& fault : episode.faults) {
      const auto match = std::ranges::find_if(unmatched, [&](const Json& f) { return reports(f, fault); });
      if (match != unmatched.end()) {
        unmatched.erase(match);
      } else {
        missed.push_back(label_of(episode));
        missed.back().update(fault_json(fault));
      }
    }
  }
  Json false_findings = Json::array();
  for (const Json& finding : unmatched) false_findings.push_back(false_finding(episodes, finding));
  Json modes = Json::array();
  bool met = true;
  for (std::size_t i = 0; i < kModes.size(); ++i) {
    modes.push_back(mode_row(i, episodes, findings, missed));
    met = met && modes.back().at("met").get<bool>();
  }
  return {{"modes", modes}, {"false_findings", false_findings}, {"missed", missed}, {"met", met}};
}

Json truth_of(const Episode& episode) {
  Json truth = label_of(episode);
  truth["faults"] = Json::array();
  for (const Fault& fault : episode.faults) truth["faults"].push_back(fault_json(fault));
  return truth;
}

}  // namespace grite::harness::planted
