#include "kernels/commands/gate_command.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "grite/commands/page.h"
#include "grite/commands/reply.h"
#include "kernels/commands/options.h"
#include "kernels/commands/report.h"
#include "kernels/commands/request.h"
#include "kernels/gate/difference.h"
#include "kernels/oracle/sweep.h"

namespace grite::kernels {
namespace {

struct GateLimit {
  gate::Figure figure;
  std::string text;
  gate::Allowance allowance;
};

std::vector<GateLimit> gate_limits_of(const Arguments& args) {
  std::vector<GateLimit> limits;
  for (const gate::Figure& figure : gate::kFigures) {
    const std::string text = args.text(figure.option).value_or(std::string(figure.usual));
    const auto allowance = gate::Allowance::parse(text);
    if (!allowance) {
      throw Error(Exit::bad_input, fmt::format("{} {} is no amount of growth", figure.option, text),
                  "write a number such as 8, a share such as 10%, or `any`");
    }
    limits.push_back({figure, text, *allowance});
  }
  return limits;
}

/// The old file's and the new one's, for each of its dtypes.
std::array<std::vector<gate::Profile>, 2> gate_profiles_of(const Context& context,
                                                           const gpu::Target& target) {
  const Host host = host_of(context);
  const SourceOptions sources = source_options_of(context);
  const std::string chosen_op = verify_options_of(context).op;
  const std::array files{gate::read_device_code(context.args().get("old"), context.cwd(), sources),
                         gate::read_device_code(context.args().get("new"), context.cwd(), sources)};
  const std::array ops{gate::op_for(files[0], chosen_op, host), gate::op_for(files[1], chosen_op, host)};
  const std::size_t olds = files[0].dtypes.size();
  std::array profiles{std::vector<gate::Profile>(olds), std::vector<gate::Profile>(files[1].dtypes.size())};
  sweep(olds + profiles[1].size(), core_count(), [&](std::size_t job) {
    const std::size_t side = job < olds ? 0 : 1;
    const std::size_t index = job - (side * olds);
    const KernelFile& file = files.at(side);
    try {
      profiles.at(side)[index] = gate::profile_of(host, target, file, ops.at(side), file.dtypes[index]);
    } catch (const CompileError& error) {
      const Json details{{"verdict", "fail"}, {"fault", "compile_error"}, {"file", file.name}};
      throw Error(side == 0 ? Exit::bad_input : Exit::check_failed,
                  quoted_safely(fmt::format("{} does not compile:\n{}", file.name, error.what())),
                  "it may hold only device code; a `source:` line takes kernels from beside host code",
                  side == 0 ? nullptr : std::make_shared<Json>(details));
    }
    return true;
  });
  return profiles;
}

Json encode_difference(const gate::Difference& difference, const std::vector<GateLimit>& limits) {
  Json json{{"name", difference.name},
            {"dtype", difference.dtype ? Json(name_of(*difference.dtype)) : Json()},
            {"change", gate::name_of(difference.change)},
            {"changed", difference.parts},
            {"as_written", difference.as_written},
            {"old", nullptr},
            {"new", nullptr},
            {"delta", nullptr},
            {"regressed", Json::array()}};
  const auto& [before, after] = std::tie(difference.before, difference.after);
  for (const auto& [figure, text, allowance] : limits) {
    if (before) json["old"][figure.key] = *before.*figure.member;
    if (after) json["new"][figure.key] = *after.*figure.member;
    if (before && after) json["delta"][figure.key] = *after.*figure.member - *before.*figure.member;
    if (gate::has_regressed(difference, figure, allowance)) json["regressed"].push_back(figure.key);
  }
  return json;
}

Reply run_gate(Context& context) {
  const std::vector<GateLimit> limits = gate_limits_of(context.args());
  const gpu::Target target = gate::target_for(context.env(), context.args().get("--arch"));
  const auto [before, after] = gate_profiles_of(context, target);
  const std::vector<gate::Difference> all = gate::differences(before, after);

  Json data{{"verdict", "pass"},
            {"change", gate::name_of(gate::greatest_change(all))},
            {"old", context.args().get("old")},
            {"new", context.args().get("new")},
            {"arch", fmt::format("sm_{}", target.architecture)},
            {"regressions", Json::array()}};
  for (const gate::Difference& difference : all)
    data["kernels"].push_back(encode_difference(difference, limits));
  std::vector<std::string> grown;
  std::vector<std::string_view> options;
  for (const GateLimit& limit : limits) {
    data["allowed"][limit.figure.key] = limit.text;
    const auto regressed = [&](const auto& one) {
      return gate::has_regressed(one, limit.figure, limit.allowance);
    };
    if (std::ranges::none_of(all, regressed)) continue;
    data["regressions"].push_back(limit.figure.key);
    grown.push_back(fmt::format("{} by more than {}", limit.figure.label, limit.text));
    options.push_back(limit.figure.option);
  }
  if (grown.empty()) return {.data = std::move(data)};
  data["verdict"] = "fail";
  throw Error(Exit::check_failed,
              fmt::format("{} grew: {}", context.args().get("new"), fmt::join(grown, ", ")),
              fmt::format("if that is meant, allow more with {}", fmt::join(options, ", ")),
              std::make_shared<Json>(std::move(data)));
}

Span gate_cell(const Json& kernel, std::string_view key) {
  const Json& shown = kernel.at(kernel.at("new").is_null() ? "old" : "new");
  const std::int64_t value = shown.at(key);
  const std::int64_t delta =
      kernel.at("delta").is_null() ? 0 : kernel.at("delta").at(key).get<std::int64_t>();
  const bool regressed = std::ranges::count(kernel.at("regressed"), Json(key)) > 0;
  return {
      delta == 0 ? std::to_string(value) : fmt::format("{} ({:+}){}", value, delta, regressed ? " !" : ""),
      regressed   ? Style::bad
      : delta < 0 ? Style::good
                  : Style::plain};
}

void render_gate(const Json& data, Page& page) {
  if (!data.contains("kernels")) return;
  const auto text = [&](const char* key) { return data.at(key).get<std::string>(); };
  page.line({text("verdict") == "pass" ? Span{"PASS ", Style::good} : Span{"FAIL ", Style::bad},
             {fmt::format("{} to {} on {}: ", text("old"), text("new"), text("arch"))},
             {text("change"), Style::bold}});
  std::vector<Text> head{{{"kernel", Style::dim}}, {}};
  for (const gate::Figure& figure : gate::kFigures) head.push_back({{std::string(figure.label), Style::dim}});
  head.push_back({{"changed", Style::dim}});
  page.row(std::move(head), 2);
  bool as_written = true;
  for (const Json& kernel : data.at("kernels")) {
    std::vector<Text> cells{{{kernel.at("name"), Style::bold}},
                            {{kernel.at("dtype").is_null() ? "" : kernel.at("dtype").get<std::string>()}}};
    for (const gate::Figure& figure : gate::kFigures) cells.push_back({gate_cell(kernel, figure.key)});
    const auto parts = kernel.at("changed").get<std::vector<std::string>>();
    cells.push_back({{parts.empty() ? "nothing" : fmt::to_string(fmt::join(parts, ", "))}});
    page.row(std::move(cells), 2);
    as_written = as_written && kernel.at("as_written") == true;
  }
  if (!as_written) {
    page.hint(
        "a launch leaves an argument or an overload to the compiler, so its kernel was compiled as a device "
        "function, without its launch bounds; write it out, as in `f<scalar_t>`");
  }
}

}  // namespace

Command gate_command() {
  return {
      .name = "kernel gate",
      .summary = "Compare the machine code of two versions of a kernel, with no GPU",
      .description =
          "Compiles both with NVRTC, and says whether they are identical, differ in constants only, or "
          "differ in structure. It fails if a figure grows by more than its option allows: a number, a "
          "share such as 10%, or `any`. docs/kernel-gate.md has the details.",
      .parameters = {{"old", Type::file, "OLD", "A kernel file, or plain device code", Occurs::once},
                     {"new", Type::file, "NEW", "Its newer version", Occurs::once},
                     {"--arch", Type::word, "ARCH", "The architecture to compile for (default: sm_90)"},
                     {"--registers", Type::word, "GROWTH", "More registers that may be used (default: 8)"},
                     {"--spills", Type::word, "GROWTH", "More bytes of spills (default: 0)"},
                     {"--stack", Type::word, "GROWTH", "More bytes of stack (default: 0)"},
                     {"--shared", Type::word, "GROWTH", "More bytes of shared memory (default: 1024)"},
                     {"--instructions", Type::word, "GROWTH", "More machine instructions (default: 20%)"},
                     {"--op", Type::word, "NAME|FILE", "The op, in place of the files' `op:` lines"},
                     kIncludeOption,
                     kDefineOption},
      .examples = {{"See what an edit costs", "grite kernel gate old.cu new.cu"},
                   {"For an A100, with no more registers",
                    "grite kernel gate old.cu new.cu --arch sm_80 --registers 0"}},
      .returns =
          "`verdict`, `change` (`identical`, `constants only` or `structural`), `arch`, `allowed`, "
          "`regressions`, and `kernels`, each with `name`, `dtype`, `change`, `changed`, `old`, `new`, "
          "`delta`, `regressed`. On exit 7, they are in `error.details`",
      .handler = run_gate,
      .render = render_gate,
      .render_details = render_gate};
}

}  // namespace grite::kernels
