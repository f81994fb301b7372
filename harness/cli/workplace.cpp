#include "harness/cli/workplace.h"

#include <fmt/format.h>

#include "grite/client/programs.h"
#include "grite/os/git_environment.h"

namespace grite::harness {
namespace {

constexpr std::size_t kLargestAnswer = std::size_t{1} << 30;

/// The envelope is the last line of its stream.
Json envelope_in(std::string_view text) {
  while (text.ends_with('\n')) text.remove_suffix(1);
  return Json::parse(text.substr(text.rfind('\n') + 1), nullptr, false);
}

}  // namespace

Workplace::Workplace(std::filesystem::path dir, Environment env)
    : dir_(std::move(dir)), env_(without_repository(std::move(env))), program_(installed_grite()) {}

Workplace Workplace::in(std::filesystem::path dir) const {
  Workplace other = *this;
  other.dir_ = std::move(dir);
  return other;
}

Workplace Workplace::with(std::string_view name, std::string_view value) const {
  Workplace other = *this;
  other.env_.set(name, value);
  return other;
}

Answer Workplace::ask(const Words& arguments, std::string input) const {
  ProcessSpec spec{.argv = {program_, "--json"},
                   .dir = dir_,
                   .env = env_,
                   .input = std::move(input),
                   .output_limit = kLargestAnswer,
                   .die_with_parent = true};
  spec.argv.insert(spec.argv.end(), arguments.begin(), arguments.end());
  const ProcessResult result = run_process(spec);
  Json envelope = envelope_in(result.ok() ? result.out : result.err);
  const char* member = result.ok() ? "data" : "error";
  if (!envelope.is_object() || !envelope.contains(member)) {
    const std::string message = fmt::format("`grite {}` ended with status {} and no answer: {}",
                                            arguments.front(), result.status, result.err);
    return {.exit = Exit::failure, .error = {{"message", message}}};
  }
  if (result.ok()) return {.data = std::move(envelope[member])};
  return {.exit = static_cast<Exit>(result.status), .error = std::move(envelope[member])};
}

Json Workplace::grite(const Words& arguments, std::string input) const {
  Answer answer = ask(arguments, std::move(input));
  if (answer.ok()) return std::move(answer.data);
  const Json hint = answer.error.value("hint", Json());
  throw Error(answer.exit, answer.error.at("message"), hint.is_string() ? hint.get<std::string>() : "");
}

ProcessResult Workplace::try_git(const Words& arguments, std::string input) const {
  ProcessSpec spec{
      .argv = {"git"}, .dir = dir_, .env = env_, .input = std::move(input), .output_limit = kLargestAnswer};
  spec.argv.insert(spec.argv.end(), arguments.begin(), arguments.end());
  return run_process(spec);
}

std::string Workplace::git(const Words& arguments, std::string input) const {
  ProcessResult result = try_git(arguments, std::move(input));
  if (result.ok()) return std::move(result.out);
  result.err.erase(result.err.find_last_not_of('\n') + 1);
  throw Error(Exit::environment,
              fmt::format("`git {}` failed in {}: {}", fmt::join(arguments, " "), dir_.string(), result.err));
}

std::string Workplace::git_line(const Words& arguments, std::string input) const {
  std::string line = git(arguments, std::move(input));
  if (line.ends_with('\n')) line.pop_back();
  return line;
}

}  // namespace grite::harness
