#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "grite/commands/diagnosis.h"
#include "grite/commands/log_head.h"
#include "grite/commands/page.h"
#include "grite/commands/reply.h"
#include "grite/commands/table.h"
#include "grite/log/damage.h"

namespace grite {
namespace {

constexpr std::array<std::string_view, 3> kHealthNames = {"ok", "notice", "fault"};
constexpr std::size_t kFindingsShown = 20;

Json encode_diagnosis(const Diagnosis& diagnosis) {
  return {{"id", diagnosis.part},
          {"status", kHealthNames.at(static_cast<std::size_t>(diagnosis.health))},
          {"message", diagnosis.summary},
          {"findings", diagnosis.findings},
          {"hint", diagnosis.hint},
          {"plan", diagnosis.hint.empty() ? Json::array() : Json::array({diagnosis.hint})}};
}

/// Null if the view cannot be read, which the diagnoses then say.
Json count_set_aside(Context& context) {
  Json count;
  try {
    context.engine().read([&](const View& view) { count = view.set_aside().size(); });
  } catch (const std::exception&) {
    return nullptr;
  }
  return count;
}

Reply doctor(Context& context) {
  context.need_own_process();
  const bool fixes = context.args().has("--fix");
  context.settings();
  const RepairReport repaired = fixes ? repair(context) : RepairReport{};
  try {
    context.caller();
  } catch (const Error& error) {
    // Damage is for the diagnoses to tell.
    if (error.exit() == Exit::bad_input) throw;
  }
  const std::vector<Diagnosis> diagnoses = diagnose(context);
  const auto fault = std::ranges::find(diagnoses, Health::fault, &Diagnosis::health);
  Json report = {{"sound", fault == diagnoses.end()},
                 {"fixed", fixes},
                 {"applied", fixes ? Json::array({"rebuild"}) : Json::array()},
                 {"set_aside", count_set_aside(context)},
                 {"repairs", repaired.repairs},
                 {"lost", repaired.lost},
                 {"kept", repaired.kept.empty() ? Json() : Json(repaired.kept.string())},
                 {"checks", Json::array()}};
  if (!repaired.repairs.empty()) report["applied"].push_back("repair");
  for (const Diagnosis& diagnosis : diagnoses) report["checks"].push_back(encode_diagnosis(diagnosis));
  if (fault == diagnoses.end()) return {.data = std::move(report)};
  throw Error(Exit::failure, fmt::format("this clone is not sound ({}: {})", fault->part, fault->summary),
              fault->hint.empty()
                  ? "keep a copy of " + context.repository().grite_dir.string() + " before you change it"
                  : fault->hint,
              std::make_shared<Json>(std::move(report)));
}

void render_diagnosis(const Json& check, Page& page) {
  const std::string status = check.at("status");
  const Style style = status == "ok" ? Style::good : status == "notice" ? Style::warning : Style::bad;
  const std::string lead = fmt::format("{:8}", status);
  const std::string part = fmt::format("{:14}", check.at("id").get<std::string>());
  page.line({{lead, style}, {part, Style::bold}, {check.at("message")}});

  const Json& findings = check.at("findings");
  const std::size_t shown = std::min(findings.size(), kFindingsShown);
  const std::string margin(lead.size() + part.size(), ' ');
  for (std::size_t i = 0; i < shown; ++i) page.line({{margin}, {findings[i]}});
  if (shown < findings.size())
    page.line({{margin}, {fmt::format("and {} more, which --json lists", findings.size() - shown)}});
  if (const std::string hint = check.at("hint"); !hint.empty()) page.line({{margin}, {hint, Style::dim}});
}

void render_report(const Json& report, Page& page) {
  for (const Json& step : report.at("repairs")) page.line({{"mended  ", Style::good}, {step}});
  for (const Json& loss : report.at("lost")) page.line({{"lost    ", Style::bad}, {loss}});
  if (!report.at("kept").is_null()) page.line({{"kept    ", Style::dim}, {report.at("kept")}});
  for (const Json& check : report.at("checks")) render_diagnosis(check, page);
  if (report.at("sound")) page.line({{"This clone is sound.", Style::good}});
}

Reply rebuild_view(Context& context) {
  context.need_own_process();
  try {
    context.engine().rebuild();
  } catch (const DamagedStore&) {
    // A store that was restored from a copy lacks what the view and the remote have seen since.
    const RepairReport repaired = repair_store(context);
    for (const std::string& step : repaired.repairs) context.warn(step);
    for (const std::string& loss : repaired.lost) context.warn("lost: " + loss);
    context.engine().rebuild();
  }
  Json data;
  context.engine().read([&](const View& view) {
    data = {{"event_count", view.event_count()},
            {"set_aside", view.set_aside().size()},
            {"digest", view.digest().hex()}};
  });
  data.update({{"wal_head", log_head(context)}, {"from_snapshot", nullptr}, {"snapshot_events", nullptr}});
  return {.data = std::move(data)};
}

void render_rebuilt(const Json& data, Page& page) {
  page.line({{"Rebuilt", Style::good}, {" the view from " + counted(data.at("event_count"), "event")}});
  if (data.at("set_aside") > 0)
    page.hint(counted(data.at("set_aside"), "invalid line") + " set aside; `grite doctor` says why");
}

}  // namespace

std::vector<Command> doctor_commands() {
  return {
      {.name = "doctor",
       .summary = "Examine the store, the view, every signature, the dependencies and the keys",
       .description = "It exits with 0 only when the clone is sound. The log keeps an invalid line for ever, "
                      "so such a line is a fault until --fix has acknowledged it, and a notice afterwards. "
                      "--fix moves damaged files into a folder that it names, and gets their events from the "
                      "remote, the intact commits and the view.",
       .parameters = {{"--fix", Type::flag, "",
                       "Repair the store, rebuild the view, protect the keys, acknowledge invalid lines; "
                       "destroy nothing"}},
       .examples = {{"Look, then mend", "grite doctor || grite doctor --fix"}},
       .returns = "`sound`, `fixed`, `set_aside` (a number), `repairs` and `lost` (sentences), `kept` (a "
                  "folder or null), and `checks`, each with `id`, `status` (`ok`, `notice` or `fault`), "
                  "`message`, `findings` and `hint`. On exit 1 they are in `error.details`",
       .handler = doctor,
       .render = render_report,
       .render_details =
           [](const Json& details, Page& page) {
             if (details.contains("checks")) render_report(details, page);
           }},
      {.name = "rebuild",
       .summary = "Build the view again from the log",
       .description = "The view is a cache, so this loses nothing. Every signature is checked on the way.",
       .parameters = {{"--from-snapshot", Type::flag, "", "Changes nothing: there are no snapshots"}},
       .examples = {{"After restoring the store from a copy", "grite rebuild"}},
       .returns = "`event_count`, `set_aside`, `digest`, `wal_head`",
       .handler = rebuild_view,
       .render = render_rebuilt},
  };
}

}  // namespace grite
