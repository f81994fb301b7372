#include "grite/commands/context.h"

#include <fmt/format.h>

#include <algorithm>

#include "grite/commands/actors.h"
#include "grite/commands/background.h"
#include "grite/commands/refusal.h"
#include "grite/commands/secret_check.h"
#include "grite/os/file.h"
#include "grite/presence/keeper.h"
#include "grite/remote/git_transport.h"

namespace grite {
namespace {

std::filesystem::path change_directory(const std::filesystem::path& from, const std::string& to) {
  std::error_code fault;
  std::filesystem::path dir = std::filesystem::canonical(from / to, fault);
  if (!fault && !std::filesystem::is_directory(dir, fault))
    fault = make_error_code(std::errc::not_a_directory);
  if (fault) {
    throw Error(Exit::environment, fmt::format("cannot change to {}: {}", to, fault.message()),
                "give -C a directory within a git repository");
  }
  return dir;
}

}  // namespace

Context::Context(const Invocation& invocation, Arguments arguments, Clones& clones)
    : invocation_(invocation), arguments_(std::move(arguments)), clones_(clones), cwd_(invocation.cwd) {
  for (const std::string& dir : arguments_.all("-C")) cwd_ = change_directory(cwd_, dir);
}

const Repository& Context::repository() {
  if (!repository_) repository_ = discover(cwd_, env());
  return *repository_;
}

Clone& Context::clone() {
  if (clone_ != nullptr) return *clone_;
  // Joining or rebuilding a long log takes memory that the daemon would keep.
  if (invocation_.in_daemon && stamp_file(view_path(repository().grite_dir)) == FileStamp{})
    need_own_process();
  clone_ = &clones_.open(repository());
  return *clone_;
}

const Settings& Context::settings() {
  if (!settings_) settings_ = clone().settings(repository(), env());
  return *settings_;
}

Caller& Context::caller() {
  if (!caller_) {
    Caller caller = make_caller();
    ensure_keeper({clone().engine(), world(), repository().grite_dir});
    clone().engine().greet(caller);
    caller_ = std::move(caller);
  }
  return *caller_;
}

Engine& Context::engine() {
  caller();
  return clone().engine();
}

Caller Context::make_caller() {
  return {.signer = clone().engine().keyring().signer(choose_actor(*this).name),
          .remote = make_git_transport(repository(), settings(), env()),
          .standalone = settings().standalone(),
          .offline = arguments_.has("--offline"),
          .sync_always = settings().sync_always(),
          .request = invocation_.request ? *invocation_.request : world().random_id<RequestId>(),
          .retry = invocation_.retry};
}

Outcome Context::perform(const Request& request) {
  refuse_secrets(*this, request);
  Outcome outcome = engine().perform(caller(), request);
  if (outcome.verdict == Verdict::accepted) return outcome;

  std::optional<Error> error;
  engine().read([&](const View& view) {
    error = outcome.verdict == Verdict::refused
                ? refusal(view, outcome.events.back(), now())
                : nothing_ready(view, std::get<ClaimRequest>(request).labels, now());
  });
  throw Error(error.value());
}

Outcome Context::probe(const Request& request) {
  refuse_secrets(*this, request);
  Caller prober = caller();
  prober.probing = true;
  Outcome outcome = engine().perform(prober, request);
  prober.probing = false;
  caller_ = std::move(prober);
  return outcome;
}

Entry Context::entry_after(const Outcome& outcome, const Subject& subject) {
  const auto found = std::ranges::find(outcome.entries, subject, &Entry::subject);
  if (found != outcome.entries.end()) return *found;
  std::optional<Entry> entry;
  engine().read([&](const View& view) { entry = view.entry(subject); });
  return entry.value();
}

Encoder Context::encoder() {
  const bool joined = engine().joined() && !caller().standalone;
  return {now(), joined};
}

void Context::stream(Output& output, const std::function<void(const View&)>& writer) {
  engine().read([&](const View& view) {
    if (!output.rewind()) {
      throw Error(Exit::failure, "the view was damaged, so this output is cut short",
                  "it has been rebuilt from the log: run the command again");
    }
    writer(view);
  });
}

std::vector<std::string> Context::take_warnings() {
  std::vector<std::string> warnings = std::exchange(warnings_, {});
  if (!caller_) return warnings;
  std::ranges::move(std::exchange(caller_->warnings, {}), std::back_inserter(warnings));
  // The command's result stands, and must be told, whatever happens here.
  try {
    if (auto stalled = stalled_sync_warning(clone().store(), engine(), now()))
      warnings.push_back(*std::move(stalled));
    for (const Event& loss : engine().take_losses(caller_->signer->actor().id)) {
      engine().read([&](const View& view) { warnings.push_back("your " + describe_loss(view, loss)); });
    }
  } catch (const std::exception& error) {
    warnings.push_back(fmt::format("cannot tell whether your offline work still counts: {}", error.what()));
  }
  return warnings;
}

}  // namespace grite
