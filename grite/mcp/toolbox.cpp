#include "grite/mcp/toolbox.h"

#include <fmt/format.h>

#include <algorithm>

#include "grite/commands/envelope.h"
#include "grite/mcp/schema.h"
#include "grite/presence/tie.h"

namespace grite::mcp {
namespace {

constexpr std::size_t kMostRunning = 16;

constexpr std::string_view kHowToWork =
    "grite shares out this repository's tasks among agents, so that none does another's work. Call "
    "claim_task before you work, and work only on what you hold. Call claim_paths before you edit files that "
    "others may touch. Finish with close_task, or submit_task if the work needs review, or give it back with "
    "release_task and a note. prime tells you where you were. Hints name `grite` shell commands; prefer the "
    "tool that does the same.";

bool has_parameter(const std::vector<Parameter>& parameters, std::string_view name) {
  return std::ranges::count(parameters, name, &Parameter::name) > 0;
}

bool makes_claim(const Tool& tool, const Arguments& arguments) {
  return has_parameter(tool.parameters, "--next") ? arguments.has("--next")
                                                  : has_parameter(tool.command->parameters, "--pid");
}

}  // namespace

Toolbox::Toolbox(Context& context) : context_(context) {
  try {
    seat();
  } catch (const std::exception& error) {
    context.console().write(Channel::err, fmt::format("warning: no tool can work yet: {}\n", error.what()));
  }
}

Seat& Toolbox::seat() {
  return seat_ ? *seat_ : seat_.emplace(context_);
}

std::string Toolbox::instructions() const {
  std::string text(kHowToWork);
  if (!seat_) return text + " The tools cannot work here yet; calling one says why.";
  text += tie_prefix().empty() ? " Claims expire unless you renew them."
                               : " Claims made here are renewed for you, and end when this server does.";
  text += fmt::format(" You are the actor {}.", seat_->actor());
  if (seat_->differs_from_shell()) {
    text +=
        " In a shell, set GRITE_ACTOR to that name for `grite` and `git commit`, or you are taken for "
        "another agent.";
  }
  return text;
}

void Toolbox::call(const Json& id, const Tool& tool, const Json& arguments, Done done) {
  Call call{.id = id, .done = std::move(done)};
  try {
    prepare(call, tool, arguments);
  } catch (const std::exception& error) {
    return call.done(result_of(error));
  }
  calls_.push_back(std::move(call));
}

void Toolbox::prepare(Call& call, const Tool& tool, const Json& given) {
  const Arguments arguments = read_arguments(tool, given);
  seat();
  std::vector<std::string> options;
  if (context_.args().has("--offline")) options.emplace_back("--offline");
  call.claims = makes_claim(tool, arguments);
  if (call.claims && !tie_prefix().empty()) options.push_back(fmt::format("--pid={}", ::getpid()));
  if (has_parameter(tool.parameters, "--limit")) {
    call.detail.rows = std::min<std::size_t>(arguments.count("--limit").value_or(kRowsShown), kMostRowsShown);
    options.push_back(fmt::format("--limit={}", call.detail.rows + kRowsCounted));
  }
  call.detail.whole_task = tool.name == "claim_task" || tool.name == "show_task";
  call.words = command_line(tool, arguments, options);
}

void Toolbox::start(Call& call) {
  ProcessSpec spec{.argv = std::move(call.words), .dir = context_.cwd(), .env = context_.env()};
  spec.env.set("GRITE_ACTOR", seat().actor());
  call.command = std::make_unique<RunningCommand>(std::move(spec));
}

void Toolbox::cancel(const Json& id) {
  for (Call& call : calls_) {
    if (call.id != id) continue;
    call.cancelled = true;
    if (call.command) call.command->stop();
  }
}

void Toolbox::cancel_all() {
  for (const Call& call : calls_) cancel(call.id);
}

void Toolbox::finish(Call& call) {
  if (call.cancelled) {
    has_untold_ |= call.claims;
    return call.done(std::nullopt);
  }
  const Json envelope = call.command->envelope();
  Json result = result_of(envelope, call.detail);
  if (call.claims && envelope.contains("data")) seat().tell(envelope.at("data"));
  call.done(std::move(result));
}

void Toolbox::advance() {
  std::size_t running = 0;
  for (auto call = calls_.begin(); call != calls_.end();) {
    try {
      if (!call->command && !call->cancelled && running < kMostRunning) start(*call);
      if (call->command ? !call->command->has_ended() : !call->cancelled) {
        ++running;
        ++call;
        continue;
      }
      finish(*call);
    } catch (const std::exception& error) {
      has_untold_ |= call->claims;
      call->done(result_of(error));
    }
    call = calls_.erase(call);
  }
  if (!has_untold_ || std::any_of(calls_.begin(), calls_.end(), [](const Call& call) { return call.claims; }))
    return;
  has_untold_ = false;
  try {
    seat().disown_untold();
  } catch (const std::exception& error) {
    context_.console().write(Channel::err,
                             fmt::format("warning: a cancelled claim may stand: {}\n", error.what()));
  }
}

bool Toolbox::has(const Json& id) const {
  return std::any_of(calls_.begin(), calls_.end(), [&](const Call& call) { return call.id == id; });
}

std::vector<int> Toolbox::exit_fds() const {
  std::vector<int> fds;
  for (const Call& call : calls_) {
    if (call.command) fds.push_back(call.command->exit_fd());
  }
  return fds;
}

Json Toolbox::result_of(const Json& envelope, const Detail& detail) const {
  Output unused([](std::string_view /*text*/) {});
  const Page page(unused, {.now = context_.now(), .shorten = [this](const std::string& id) {
                             return seat_ ? seat_->short_id(id) : id;
                           }});
  const bool failed = envelope.contains("error");
  const Json shown = failed ? Json{{"error", compact_error(envelope.at("error"), page)}}
                            : compact_data(envelope.at("data"), detail, page);
  return {{"content", Json::array({{{"type", "text"}, {"text", to_text(shown)}}})}, {"isError", failed}};
}

Json Toolbox::result_of(const std::exception& failure) const {
  const auto* known = dynamic_cast<const Error*>(&failure);
  const Error other(Exit::failure, failure.what(), "`grite doctor` checks this clone");
  return result_of(failure_envelope(known != nullptr ? *known : other, {}), {});
}

}  // namespace grite::mcp
