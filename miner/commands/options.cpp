#include "miner/commands/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "grite/base/text.h"
#include "grite/commands/table.h"

namespace grite::miner {
namespace {

/// The texts that a threshold's Parameter points into.
struct ThresholdOption {
  const ThresholdFlag* flag;
  std::string name;
  std::string help;
};

const std::vector<ThresholdOption>& threshold_options() {
  static const std::vector<ThresholdOption> options = [] {
    const Thresholds usual;
    std::vector<ThresholdOption> made;
    for (const ThresholdFlag& flag : kThresholdFlags) {
      const auto* time = std::get_if<Duration Thresholds::*>(&flag.member);
      const std::string value =
          time != nullptr ? format_duration(usual.**time) : fmt::to_string(usual.*std::get<0>(flag.member));
      made.push_back(
          {&flag, fmt::format("--{}", flag.name), fmt::format("{} (default: {})", flag.help, value)});
    }
    return made;
  }();
  return options;
}

Thresholds thresholds_of(const Arguments& args) {
  Thresholds thresholds;
  for (const auto& [flag, name, help] : threshold_options()) {
    if (!args.has(name)) continue;
    if (const auto* time = std::get_if<Duration Thresholds::*>(&flag->member)) {
      thresholds.** time = args.duration(name).value();
      continue;
    }
    const std::int64_t count = args.count(name).value();
    if (count < flag->least || count > flag->most) {
      throw Error(Exit::bad_input, fmt::format("{} cannot be {}", name, count),
                  fmt::format("give a number from {} to {}", flag->least, flag->most));
    }
    thresholds.*std::get<0>(flag->member) = count;
  }
  return thresholds;
}

Error unknown_mode(std::string_view option, std::string_view word) {
  std::vector<std::string_view> names;
  for (const ModeInfo& mode : all_modes()) names.push_back(mode.name);
  const std::string_view meant = nearest(word, names);
  return {Exit::bad_input, fmt::format("{} cannot be \"{}\"", option, word),
          meant.empty() ? fmt::format("give `any`, or some of {}", fmt::join(names, ", "))
                        : fmt::format("did you mean {}?", meant)};
}

std::vector<Mode> modes_of(const Arguments& args, std::string_view option) {
  std::vector<Mode> modes;
  for (const std::string& value : args.all(option)) {
    if (split(value, ',').empty()) throw unknown_mode(option, value);
    for (const std::string_view piece : split(value, ',')) {
      const std::string_view word = trim(piece);
      if (word != "any" && !mode_named(word)) throw unknown_mode(option, word);
      for (const ModeInfo& mode : all_modes()) {
        if ((word == "any" || word == mode.name) && std::ranges::count(modes, mode.mode) == 0)
          modes.push_back(mode.mode);
      }
    }
  }
  return modes;
}

std::string format_by_ending(const std::filesystem::path& file) {
  const std::map<std::string, std::string> formats = {
      {".json", "json"}, {".csv", "csv"},       {".html", "html"},     {".htm", "html"},
      {".db", "sqlite"}, {".sqlite", "sqlite"}, {".sqlite3", "sqlite"}};
  const auto found = formats.find(file.extension());
  return found == formats.end() ? "text" : found->second;
}

}  // namespace

std::vector<Parameter> mine_parameters() {
  std::vector<Parameter> parameters = {
      {"--mode", Type::word, "MODE", "Look only for this mode", Occurs::any},
      {"--since", Type::moment, "WHEN", "Only what happened since a duration ago, or since a date or time"},
      {"--log", Type::file, "FILE", "Read an export, or - for standard input; needs no repository"},
      {"--format", Type::choice, "text|json|csv|sqlite|html",
       "The format (default: by the ending of --out, else text)"},
      {"--out", Type::file, "FILE", "Replace this file in one step (default: standard output)"},
      {"--fail-on", Type::word, "MODE", "Exit 7 if this mode, or `any`, is found", Occurs::any}};
  for (const auto& [flag, name, help] : threshold_options()) {
    const bool is_time = std::holds_alternative<Duration Thresholds::*>(flag->member);
    parameters.push_back({name, is_time ? Type::lease : Type::count, is_time ? "DURATION" : "N", help});
  }
  return parameters;
}

Wishes wishes_of(const Arguments& args, Timestamp now) {
  Wishes wishes{.mining = {.modes = modes_of(args, "--mode"),
                           .since = args.moment("--since", now),
                           .thresholds = thresholds_of(args)},
                .fail_on = modes_of(args, "--fail-on"),
                .format = args.text("--format").value_or(format_by_ending(args.get("--out"))),
                .out = args.text("--out").value_or("-")};
  // Otherwise --mode could make a check that cannot fail.
  std::vector<Mode>& modes = wishes.mining.modes;
  for (const Mode mode : wishes.fail_on) {
    if (!modes.empty() && std::ranges::count(modes, mode) == 0) modes.push_back(mode);
  }
  return wishes;
}

}  // namespace grite::miner
