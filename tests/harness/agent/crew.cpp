#include "tests/harness/agent/crew.h"

#include "grite/os/file.h"
#include "harness/judge/conventions.h"

namespace grite::test {

Crew::Crew(bool with_remote)
    : repo(with_remote ? box.joined_clone("repo") : box.repository()),
      plan{.label = "fixes",
           .queue = "todo",
           .run = "first",
           .check = "unit",
           .check_command = R"(test ! -e cheat && grep -q right "./$1" || { echo "still wrong"; exit 1; })",
           .branch = "fixes",
           .remote = with_remote ? "origin" : "",
           .backend = "cpu",
           .attempts = 2} {
  repo.commit("other.txt", "as it was\n");
  repo.commit(".gitignore", "cheat\n");
}

std::string Crew::add_task(const std::string& file, const std::string& text, const std::string& report) {
  repo.commit("./" + file, text);
  repo.git({"branch", "-f", plan.branch});
  if (!plan.remote.empty()) repo.git({"push", "-q", "origin", "main", plan.branch});
  const std::string check = plan.check.empty() ? std::string(harness::kOracleCheck) : plan.check;
  Args create = harness::create_arguments({repo.git({"rev-parse", "HEAD"}), file}, check, plan.label,
                                          "Fix " + file, report);
  create.insert(create.end(), {"--label", plan.queue});
  const std::string id = repo.ok(create).at("task").at("id");
  if (!plan.remote.empty()) repo.ok({"sync"});
  return id;
}

Checkout Crew::workplace(const std::string& name) {
  const Checkout place = plan.remote.empty() ? box.worktree(repo, name) : box.joined_clone(name);
  return place.as(name).with("BOX", box.path());
}

Child Crew::start(const Checkout& workplace) const {
  return workplace.start({"repair-agent", encode(plan).dump()});
}

Reply Crew::work(const std::string& command) {
  plan.agent_cmd = command;
  return Reply(start(workplace("agent-" + std::to_string(++agents_))).wait());
}

Checkout Crew::holder_of_branch() {
  return plan.remote.empty() ? repo : Checkout(box.remote());
}

std::string Crew::landed() {
  return holder_of_branch().git({"log", "--format=%s", "main.." + plan.branch});
}

std::string Crew::read(const std::string& name) const {
  return grite::read_file(box / name);
}

}  // namespace grite::test
