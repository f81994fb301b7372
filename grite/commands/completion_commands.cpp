#include <fmt/format.h>

#include <set>

#include "grite/base/text.h"
#include "grite/client/programs.h"
#include "grite/client/route.h"
#include "grite/commands/command_line.h"
#include "grite/commands/completion.h"
#include "grite/commands/context.h"
#include "grite/commands/page.h"
#include "grite/commands/reply.h"
#include "grite/os/process.h"

namespace grite {
namespace {

constexpr std::string_view kBashCompletion =
#include "bash_completion.inc"
    ;
constexpr std::string_view kZshCompletion =
#include "zsh_completion.inc"
    ;
constexpr std::string_view kFishCompletion =
#include "fish_completion.inc"
    ;

Reply show_completion_script(Context& context) {
  const std::string shell = context.args().get("shell");
  return {.data = {{"text", shell == "bash"  ? kBashCompletion
                            : shell == "zsh" ? kZshCompletion
                                             : kFishCompletion}}};
}

void render_completion_script(const Json& data, Page& page) {
  page.paragraph(data.at("text").get<std::string>());
}

/// The `data` of `grite completion QUESTION` about the same words, as the extension `name` answers it.
Json ask_about_words(Context& context, std::string_view name, const std::string& question) {
  const auto program = find_sibling(name);
  if (!program) throw Error(Exit::environment, fmt::format("cannot find {}", name), "install all of grite");
  std::vector<std::string> argv = {program->path, "--json", "completion", question, "--here", "--"};
  std::ranges::copy(context.args().all("words"), std::back_inserter(argv));
  const ProcessResult result = run_process({.argv = argv, .dir = context.cwd(), .env = context.env()});
  if (result.ok()) return Json::parse(result.out).at("data");
  const Json error = Json::parse(result.err).at("error");
  throw Error(static_cast<Exit>(result.status), error.at("message").get<std::string>(),
              error.at("hint").get<std::string>());
}

Reply list_candidates(Context& context) {
  const std::vector<std::string> words = context.args().all("words");
  const bool here = context.args().has("--here");
  const std::string_view owner = route_of(std::span(words).first(words.size() - 1)).program;
  if (!here && owner != kCoreProgram) return {.data = ask_about_words(context, owner, "candidates")};

  const Completion completion = complete(words, context);
  Json candidates = completion.candidates;
  std::set<std::string_view> others;
  for (const auto& [first_word, program] : kExtensions) {
    if (!here && completion.is_first_word && first_word.starts_with(words.back()) && find_sibling(program))
      others.insert(program);
  }
  for (const std::string_view program : others)
    candidates.update(ask_about_words(context, program, "candidates").at("candidates"));
  return {.data = {{"kind", completion.kind}, {"candidates", candidates}}};
}

void render_candidates(const Json& data, Page& page) {
  page.line({{data.at("kind")}});
  for (const auto& candidate : data.at("candidates").items())
    page.line({{candidate.key() + ' '}, {candidate.value()}});
}

Reply parse_words(Context& context) {
  const std::vector<std::string> words = context.args().all("words");
  const std::string_view owner = route_of(words).program;
  if (!context.args().has("--here") && owner != kCoreProgram)
    return {.data = ask_about_words(context, owner, "parse")};

  const Call call = parse(split_command_line(words));
  Json files = Json::object();
  for (const Parameter& parameter : call.command.parameters) {
    if (parameter.type != Type::file) continue;
    for (const std::string& file : call.arguments.all(parameter.name))
      files[std::string(parameter.name)].push_back(to_utf8(file));
  }
  return {.data = {{"command", call.command.name}, {"files", files}}};
}

void render_parsed_words(const Json& data, Page& page) {
  page.line({{data.at("command")}});
}

}  // namespace

std::vector<Command> completion_commands() {
  const std::vector<Parameter> about_words = {
      {"--here", Type::flag, "", "Answer from this program's table, and ask no extension"},
      {"words", Type::file, "WORD", "The words after `grite`", Occurs::to_the_end}};
  return {
      {.name = "completion",
       .summary = "Print the script that makes a shell complete grite's commands",
       .description =
           "It completes commands, options, choices, files and the ids of tasks, after `grite` and "
           "after `git grite`. An installed grite has put it where each shell looks.",
       .parameters = {{"shell", Type::choice, "bash|zsh|fish", "The shell", Occurs::once}},
       .examples = {{"For `source <(...)` in ~/.bashrc", "grite completion bash"}},
       .returns = "`text`",
       .handler = show_completion_script,
       .render = render_completion_script},
      {.name = "completion candidates",
       .summary = "List what may stand for the last word",
       .description =
           "The first line is `words`, `files` or `folders`. Each other line is a word, a space, and "
           "what the word means.",
       .parameters = about_words,
       .examples = {{"The options of `close`", "grite completion candidates -- close --"}},
       .returns = "`kind`, `candidates`",
       .handler = list_candidates,
       .render = render_candidates,
       .hidden = true},
      {.name = "completion parse",
       .summary = "Check a command line against the table, without running it",
       .parameters = about_words,
       .examples = {{"Exit 2 if it is wrong", "grite completion parse -- task list --state all"}},
       .returns = "`command`, and `files`: the paths that it names, by parameter",
       .handler = parse_words,
       .render = render_parsed_words,
       .hidden = true},
  };
}

}  // namespace grite
