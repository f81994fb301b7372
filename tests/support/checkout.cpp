#include "tests/support/checkout.h"

#include <fmt/format.h>

#include <future>
#include <latch>

#include "tests/support/environment.h"

namespace grite::test {

Reply::Reply(Output output) : Output(std::move(output)) {
  Json envelope = Json::parse(exit == 0 ? out : err, nullptr, false);
  if (!envelope.is_object()) return;
  data = std::move(envelope["data"]);
  error = std::move(envelope["error"]);
}

Path Checkout::grite_dir() const {
  return Path(git({"rev-parse", "--path-format=absolute", "--git-common-dir"})) / "grite";
}

Checkout Checkout::with(const std::string& name, const std::string& value) const {
  Checkout copy = *this;
  copy.env_[name] = value;
  return copy;
}

std::string Checkout::git(Args args) const {
  return test::git(path_, std::move(args));
}

void Checkout::commit(const std::string& file, std::string_view text) const {
  write_file(path_ / file, text);
  git({"add", "--", file});
  git({"commit", "-q", "-m", "Write " + file});
}

Command Checkout::command(Args args, std::string input) const {
  args.insert(args.begin(), grite_program());
  return {.argv = std::move(args), .directory = path_, .env = env_, .input = std::move(input)};
}

Output Checkout::human(const Args& args, std::string input) const {
  return run(command(args, std::move(input)));
}

Reply Checkout::grite(Args args, std::string input) const {
  args.insert(args.begin(), "--json");
  return Reply(human(args, std::move(input)));
}

Json Checkout::ok(const Args& args) const {
  Reply reply = grite(args);
  if (reply.exit != 0) {
    throw std::runtime_error(fmt::format("`grite {}` gave exit {} in {}: {}", fmt::join(args, " "),
                                         reply.exit, path_.filename().string(), reply.err));
  }
  return std::move(reply.data);
}

Child Checkout::start(Args args) const {
  args.insert(args.begin(), "--json");
  return Child(command(std::move(args), {}));
}

std::string Checkout::create(const std::string& title, Args flags) const {
  flags.insert(flags.begin(), {"task", "create", "--title", title});
  return ok(flags).at("task").at("id");
}

Json Checkout::task(const std::string& id) const {
  return ok({"task", "show", id}).at("task");
}

std::vector<Json> Checkout::events(std::string_view kind, const std::string& id) const {
  Json log = ok(id.empty() ? Args{"log"} : Args{"log", id});
  std::vector<Json> found;
  for (Json& event : log.at("events")) {
    if (event.at("kind").get<std::string>() == kind) found.push_back(std::move(event));
  }
  return found;
}

std::string Checkout::digest() const {
  return ok({"status"}).at("digest");
}

std::vector<Reply> race(const std::vector<Checkout>& checkouts, const Args& args) {
  std::latch ready(std::ssize(checkouts));
  std::vector<std::future<Reply>> racers;
  racers.reserve(checkouts.size());
  for (const Checkout& checkout : checkouts) {
    racers.push_back(std::async(std::launch::async, [&] {
      ready.arrive_and_wait();
      return checkout.grite(args);
    }));
  }
  std::vector<Reply> replies;
  replies.reserve(racers.size());
  for (std::future<Reply>& racer : racers) replies.push_back(racer.get());
  return replies;
}

Child start_waiting(const Checkout& agent, const Args& args) {
  const std::size_t before = agent.events("wait").size();
  Child waiter = agent.start(args);
  wait_until("a place in the queue", [&] { return agent.events("wait").size() > before; });
  return waiter;
}

}  // namespace grite::test
