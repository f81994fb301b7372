// Whole processes, with fsync on, each beside its baseline. scripts/bench prints the rows as a table.

#include <future>

#include "grite/log/maintenance.h"
#include "grite/os/process.h"
#include "tests/bench/long_log.h"
#include "tests/bench/stopwatch.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

constexpr int kTasks = 10'000;
constexpr int kManyTasks = 100'000;
constexpr int kRounds = 201;

std::string call(const Checkout& clone, Args args) {
  args.insert(args.begin(), {grite_program(), "--json"});
  return run_bare(clone.path(), std::move(args));
}

Sandbox& box() {
  static Sandbox sandbox;
  return sandbox;
}

const Checkout& backlog(int tasks) {
  static std::map<int, Checkout> made;
  if (made.contains(tasks)) return made.at(tasks);
  const Checkout clone = box().repository(fmt::format("tasks-{}", tasks));
  write_long_log(clone, tasks);
  call(clone, {"status"});
  ::sync();
  return made.emplace(tasks, clone).first->second;
}

Trial command_trial(const Checkout& clone, const std::string& command) {
  if (command == "close") {
    const auto task = std::make_shared<std::string>();
    return {[=] {
              call(clone, {"close", *task});
            },
            [=] {
              *task = task_id_in(call(clone, {"claim", "task"}));
            }};
  }
  const std::map<std::string, Args> commands = {{"claim task", {"claim", "task"}},
                                                {"task create", {"task", "create", "--title", "One more"}},
                                                {"task show", {"task", "show", numbered_task(4321).hex()}},
                                                {"task list", {"task", "list", "--ready", "--limit", "20"}}};
  return {[clone, args = commands.at(command)] { call(clone, args); }};
}

Row compare(const Trial& grite, const Trial& baseline, double limit, int rounds = kRounds) {
  const std::vector<double> ms = medians(rounds, {grite, baseline});
  return {ms[0], ms[1], limit};
}

Trial program_trial(const Path& directory, const Args& args) {
  return {[=] { run_bare(directory, args); }};
}

std::optional<Path> installed(std::string_view program) {
  return find_program(program, "/", Environment::of_process());
}

/// A Taskwarrior with 10,000 pending tasks, as the start of its command line.
std::optional<Args> taskwarrior() {
  if (!installed("task")) return std::nullopt;
  const Path home = box() / "taskwarrior";
  const Args program = {*installed("task"), "rc:" + (home / "rc").string()};
  if (std::filesystem::exists(home)) return program;
  write_file(home / "rc", fmt::format("data.location={}\nconfirmation=no\nverbose=nothing\n", home.string()));
  std::string tasks;
  for (int i = 0; i < kTasks; ++i) {
    tasks += fmt::format(
        "[description:\"Handle case {0} in the parser\" entry:\"1700000000\" status:\"pending\" "
        "uuid:\"00000000-0000-4000-8000-{0:012}\"]\n",
        i);
  }
  write_file(home / "pending.data", tasks);
  return program;
}

std::optional<Row> against_taskwarrior(const std::string& command, const Args& args) {
  const auto program = taskwarrior();
  if (!program) return std::nullopt;
  const Trial peer = {[&] {
    static int next = 0;
    Args line = *program;
    for (const std::string& arg : args)
      line.push_back(arg == "ID" ? fmt::format("00000000-0000-4000-8000-{:012}", ++next) : arg);
    run_bare(box().path(), line);
  }};
  return compare(command_trial(backlog(kTasks), command), peer, 0.1, 21);
}

std::optional<Row> against_backlog_md() {
  if (!installed("backlog")) return std::nullopt;
  const Checkout project = box().repository("backlog-md");
  run_bare(project.path(), {"backlog", "init", "bench", "--defaults"});
  for (int i = 1; i <= 1000; ++i) {
    write_file(
        project.path() / fmt::format("backlog/tasks/task-{0} - Case-{0}.md", i),
        fmt::format(
            "---\nid: task-{0}\ntitle: Case {0}\nstatus: To Do\nassignee: []\ncreated_date: '2025-01-01'\n"
            "labels: []\ndependencies: []\n---\n",
            i));
  }
  int next = 0;
  const Trial edit = {[&] {
    run_bare(project.path(), {"backlog", "task", "edit", std::to_string(++next), "-s", "In Progress"});
  }};
  return compare(command_trial(backlog(kTasks), "claim task"), edit, 0.1, 5);
}

/// A clone that has published its 10,000 tasks and 100,000 events to the sandbox's remote.
const Checkout& publisher() {
  static const Checkout kClone = [] {
    Checkout clone = box().clone("publisher");
    write_long_log(clone, kTasks);
    call(clone, {"sync"});
    return clone;
  }();
  return kClone;
}

Row remote_claim() {
  const Checkout& clone = publisher();
  const Trial push = {[&] {
                        run_bare(clone.path(), {"git", "push", "-q", "origin", "main"});
                      },
                      [&] {
                        clone.git({"commit", "-q", "--allow-empty", "-m", "One more"});
                      }};
  return compare(command_trial(clone, "claim task"), push, 1.3, 101);
}

Row join() {
  publisher();
  const std::vector<Event> life = task_life(0, thirty_two_agents());
  const Signer signer(KeySeed{}, "signer");
  std::vector<Signature> signatures;
  signatures.reserve(life.size());
  for (const Event& event : life) signatures.push_back(signer.sign(event.json()));
  const Trial verifying = {[&] {
    parallel_for(std::size_t{kTasks} * kEventsPerTask, [&](std::size_t i) {
      benchmark::DoNotOptimize(
          verify(signer.key(), signatures[i % life.size()], life[i % life.size()].json()));
    });
  }};
  std::vector<Checkout> clones;
  const Trial joining = {[&] { call(clones.back(), {"init"}); },
                         [&] { clones.push_back(box().clone(fmt::format("joiner-{}", clones.size()))); }};
  return compare(joining, verifying, 1.5, 1);
}

/// The milliseconds for each command, while 32 agents each repeat `two_commands`.
double under_load(const std::function<void(const std::string& actor)>& two_commands) {
  constexpr int kAgents = 32;
  constexpr int kRepeats = 60;
  const double ms = milliseconds_of([&] {
    std::vector<std::future<void>> agents(kAgents);
    for (int i = 0; i < kAgents; ++i) {
      agents[i] = std::async(std::launch::async, [&, i] {
        for (int repeat = 0; repeat < kRepeats; ++repeat) two_commands(fmt::format("worker-{}", i));
      });
    }
    for (auto& agent : agents) agent.get();
  });
  return ms / (2 * kAgents * kRepeats);
}

Row throughput() {
  const Checkout& clone = backlog(kTasks);
  const double working = under_load([&](const std::string& actor) {
    call(clone, {"--actor", actor, "close", task_id_in(call(clone, {"--actor", actor, "claim", "task"}))});
  });
  const double starting = under_load([&](const std::string& /*actor*/) {
    for (int i = 0; i < 2; ++i) run_bare(clone.path(), {grite_program(), "--version"});
  });
  return {working, starting, 2};
}

Row daemon_memory() {
  const Checkout& clone = backlog(kManyTasks);
  under_load([&](const std::string& actor) {
    call(clone, {"--actor", actor, "close", task_id_in(call(clone, {"--actor", actor, "claim", "task"}))});
  });
  const std::string status =
      test::read_file(fmt::format("/proc/{}/status", clone.ok({"daemon", "status"}).at("pid").get<int>()));
  return {std::stod(status.substr(status.find("VmHWM:") + 6)) / 1024, 100, 1, "MiB"};
}

/// Of a log that the commands wrote and grite itself repacked. Agents that write at once share commits.
Row store_size(bool at_once) {
  const Checkout clone = box().repository(at_once ? "written-at-once" : "written-in-turn");
  const auto one_task = [&](const std::string& actor) {
    const std::string task = task_id_in(
        call(clone, {"--actor", actor, "task", "create", "--title", "Handle a case in the parser"}));
    for (const char* command : {"claim", "close"}) call(clone, {"--actor", actor, command, task});
  };
  if (at_once) {
    under_load(one_task);
  } else {
    for (int i = 0; i < 2000; ++i) one_task(fmt::format("worker-{}", i % 32));
  }
  wait_until("the repack", [&] { return repack(clone.grite_dir(), Environment::of_process()); });
  std::uintmax_t bytes = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(store_path(clone.grite_dir()))) {
    if (file.is_regular_file()) bytes += file.file_size();
  }
  return {static_cast<double>(bytes) / clone.ok({"status"}).at("events").get<double>(), 400, 1, "bytes"};
}

bool add_rows() {
  const std::vector<std::pair<std::string, double>> commands = {
      {"claim task", 4}, {"close", 4}, {"task create", 4}, {"task show", 2.5}, {"task list", 2.5}};
  for (const auto& command : commands) {
    add_row(command.first + " against git rev-parse HEAD", [command] {
      const Checkout& clone = backlog(kTasks);
      return compare(command_trial(clone, command.first),
                     program_trial(clone.path(), {*installed("git"), "rev-parse", "HEAD"}), command.second);
    });
  }
  const std::string no_taskwarrior = "no `task` on PATH (Debian's taskwarrior)";
  add_row(
      "claim task against Taskwarrior start",
      [] {
        return against_taskwarrior("claim task", {"ID", "start"});
      },
      no_taskwarrior);
  add_row(
      "close against Taskwarrior done",
      [] {
        return against_taskwarrior("close", {"ID", "done"});
      },
      no_taskwarrior);
  add_row(
      "task create against Taskwarrior add",
      [] {
        return against_taskwarrior("task create", {"add", "One more"});
      },
      no_taskwarrior);
  add_row(
      "task list against Taskwarrior next",
      [] {
        return against_taskwarrior("task list", {"next", "limit:20"});
      },
      no_taskwarrior);
  add_row("claim task against Backlog.md edit", against_backlog_md,
          "no `backlog` on PATH (npm's backlog.md)");
  add_row("32 agents, a command, against grite --version", throughput);
  add_row("joining 100,000 events against verifying them", join);
  add_row("remote claim against git push", remote_claim);
  add_row("store size an event, 32 agents at once, against the limit", [] { return store_size(true); });
  add_row("store size an event, one agent at a time, against the limit", [] { return store_size(false); });
  for (const auto& command : commands) {
    add_row(command.first + " at 1,000,000 events against 100,000", [command] {
      return compare(command_trial(backlog(kManyTasks), command.first),
                     command_trial(backlog(kTasks), command.first), 1.5, 101);
    });
  }
  return add_row("daemon peak memory at 1,000,000 events against the limit", daemon_memory);
}

[[maybe_unused]] const bool kAdded = add_rows();

}  // namespace
}  // namespace grite::test
