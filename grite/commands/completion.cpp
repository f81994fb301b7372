#include "grite/commands/completion.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "grite/base/text.h"
#include "grite/commands/command_line.h"
#include "grite/commands/context.h"
#include "grite/commands/display.h"
#include "grite/commands/refusal.h"
#include "grite/commands/table.h"

namespace grite {
namespace {

constexpr std::size_t kMostTasksOffered = 200;
constexpr std::size_t kWidestMeaning = 72;

/// An alias is a user's text, and a shell would put it on the command line as it stands.
bool needs_no_quoting(std::string_view word) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  return word.find_first_not_of(kPlain) == std::string_view::npos;
}

/// Reads the words before the cursor, and then offers what may follow them.
class Completer {
 public:
  Completer(std::span<const std::string> before, Context& context)
      : context_(context), line_(split_command_line(before)), dir_(context.cwd()) {
    if (line_.command != nullptr) parameters_ = line_.command->parameters;
    parameters_.insert(parameters_.end(), global_parameters().begin(), global_parameters().end());
    for (const std::string& word : line_.rest) read(word);
  }

  Completion finish(std::string_view typed) {
    typed_ = typed;
    if (!line_.tail.empty()) {
      result_.kind = "files";
    } else if (awaited_ != nullptr) {
      offer_values(*awaited_);
    } else if (options_ended_ || !typed.starts_with('-')) {
      offer_operands();
    } else if (const auto equals = typed.find('='); equals == std::string_view::npos) {
      offer_options();
    } else if (const Parameter* parameter = option(typed.substr(0, equals))) {
      typed_.remove_prefix(equals + 1);
      offer_values(*parameter);
    }
    return result_;
  }

 private:
  const Parameter* option(std::string_view name) const {
    const auto found = std::ranges::find(parameters_, name, &Parameter::name);
    return found == parameters_.end() || found->positional() ? nullptr : &*found;
  }

  void read(const std::string& word) {
    if (awaited_ != nullptr) {
      if (awaited_->name == "-C") dir_ /= word;
      awaited_ = nullptr;
    } else if (word == "--") {
      options_ended_ = true;
    } else if (const Parameter* given = options_ended_ ? nullptr : option(word)) {
      if (given->type == Type::flag || !given->repeats()) used_.insert(given->name);
      if (given->type != Type::flag) awaited_ = given;
    } else {
      operands_.push_back(word);
    }
  }

  void offer(std::string_view word, std::string_view meaning = {}) {
    if (word.starts_with(typed_) && needs_no_quoting(word))
      result_.candidates.emplace(word, fit(printable(meaning), kWidestMeaning));
  }

  void offer_options() {
    for (const Parameter& parameter : parameters_) {
      if (!parameter.positional() && !used_.contains(parameter.name)) offer(parameter.name, parameter.help);
    }
  }

  void offer_operands() {
    if (line_.words == "help") {
      offer_commands(fmt::format("{}", fmt::join(operands_, " ")));
      return;
    }
    if (operands_.empty()) offer_commands(line_.words);
    std::size_t place = 0;
    for (const Parameter& parameter : parameters_) {
      if (!parameter.positional() || (place++ < operands_.size() && !parameter.repeats())) continue;
      offer_values(parameter);
      return;
    }
  }

  /// A group such as `task` is described by its members.
  void offer_commands(const std::string& stem) {
    result_.is_first_word = stem.empty();
    std::map<std::string_view, std::vector<std::string_view>> groups;
    for (const Command* command : commands_under(stem)) {
      if (command->hidden) continue;
      const auto words = split(command->name.substr(stem.size()), ' ');
      if (words.size() == 1) {
        offer(words[0], command->summary);
      } else if (auto& members = groups[words[0]]; std::ranges::count(members, words[1]) == 0) {
        members.push_back(words[1]);
      }
    }
    for (const auto& [word, members] : groups) offer(word, fmt::format("{}", fmt::join(members, ", ")));
  }

  void offer_values(const Parameter& parameter) {
    if (parameter.type == Type::file) result_.kind = parameter.value == "DIR" ? "folders" : "files";
    if (parameter.type == Type::task) offer_tasks();
    if (parameter.type != Type::choice && parameter.type != Type::priority) return;
    for (const auto choice : split(parameter.type == Type::choice ? parameter.value : "0|1|2|3|4", '|'))
      offer(choice);
  }

  /// Closed tasks are offered to `task reopen`, and to others only when nothing else fits.
  void offer_tasks() {
    using Which = TaskFilter::Which;
    const auto repository = find_repository(dir_, context_.env());
    if (!repository || !std::filesystem::exists(view_path(repository->grite_dir))) return;
    Clone clone(repository->grite_dir, context_.world());
    clone.engine().read([&](const View& view) {
      const auto visit = [&](const Entry& entry) {
        if (entry.subject.starts_with(typed_)) {
          const std::string id = short_id(view, entry.subject);
          offer(id.size() < typed_.size() ? entry.subject : id, entry.task.title);
        } else {
          for (const std::string& alias : entry.task.aliases) offer(alias, entry.task.title);
        }
        return result_.candidates.size() < kMostTasksOffered;
      };
      view.each_task({.which = line_.words.ends_with("reopen") ? Which::all : Which::open}, visit);
      if (result_.candidates.empty() && !typed_.empty()) view.each_task({.which = Which::closed}, visit);
    });
  }

  Context& context_;
  CommandLine line_;
  std::filesystem::path dir_;
  std::vector<Parameter> parameters_;
  std::vector<std::string> operands_;
  /// The options that cannot be given again.
  std::set<std::string_view> used_;
  /// The option whose value comes next.
  const Parameter* awaited_ = nullptr;
  bool options_ended_ = false;
  std::string_view typed_;
  Completion result_;
};

}  // namespace

Completion complete(std::span<const std::string> words, Context& context) {
  return Completer(words.first(words.size() - 1), context).finish(words.back());
}

}  // namespace grite
