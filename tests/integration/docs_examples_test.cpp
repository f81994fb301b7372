// Every `grite` line in a shell block of the docs must parse against the table. It is also run, unless
// `why_not_run` finds a reason. A block starts from a fresh copy of the sample project, and its lines run in
// order.

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <future>
#include <mutex>
#include <set>

#include "grite/base/id.h"
#include "grite/event/hash.h"
#include "tests/integration/shell_blocks.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

constexpr std::string_view kSampleBacklog =
    R"({"id":"4f2a91c0","title":"Fix the softmax mask","labels":["cuda"]}
{"id":"9c07d3be","title":"Tune the reduction"}
{"id":"bd-12","title":"Rewrite the parser"}
)";

/// `ID`, `AGENT...` or `"$task"`: a word that the reader or the shell replaces.
bool is_placeholder(const std::string& word) {
  const bool is_capitals =
      !word.empty() && word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_.") == word.npos;
  return (is_capitals && word != "." && word != "..") || word.find('$') != word.npos ||
         word.find("…") != word.npos;
}

/// Whether the command works for long or serves until it is stopped.
bool takes_long(const std::string& command, const Args& words) {
  static const std::set<std::string> slow = {"experiment", "repair", "mend",         "mcp",
                                             "board",      "watch",  "kernel bench", "kernel gate"};
  return slow.contains(command) || command.starts_with("kernel study") ||
         slow.contains(command.substr(0, command.find(' '))) ||
         std::ranges::any_of(words, [](const std::string& word) { return word.starts_with("--wait"); });
}

/// Gives a repository the log of a Rust grite that has no issues.
void add_empty_rust_log(const Path& repository) {
  using namespace std::string_literals;
  const std::string chunk = "GRITECNK\1\0\7cbor-v1\x80"s;
  const std::string hash = hash_of<EventId>(chunk).hex();
  const std::string meta = Json{{"schema_version", 1}, {"chunk_hash", hash}, {"prev_wal", nullptr}}.dump();
  git(repository, {"fast-import", "--quiet"},
      fmt::format("commit refs/grite/wal\ncommitter grite <grite@example.invalid> 0 +0000\ndata 0\n"
                  "M 644 inline meta.json\ndata {}\n{}\nM 644 inline events/1970/01/01/{}.bin\ndata {}\n{}\n",
                  meta.size(), meta, hash, chunk.size(), chunk));
}

class DocsExamples : public ::testing::Test {
 protected:
  DocsExamples() {
    const Checkout project = box.repository("sample/project").with("GRITE_NO_DAEMON", "1");
    const Path& dir = project.path();
    const std::string kernel = read_file(source_file("kernels/corpus/forms/softmax_sequential.cu"));
    for (const char* file : {"softmax.cu", "kernels/softmax.cu"}) write_file(dir / file, kernel);
    for (const char* file : {"include/tile.h", "src/parser/parser.c", "current_tasks/lexer.txt"})
      write_file(dir / file, "// A sample.\n");
    write_file(dir / ".griteconfig", "[check \"unit\"]\n  command = true\n");
    write_file(dir / ".beads/issues.jsonl", kSampleBacklog);
    write_script(dir / "agent.sh", "exit 0");
    project.git({"add", "."});
    project.git({"commit", "-qm", "Add the samples"});
    git(box / "sample", {"clone", "-q", "--bare", "--template=", "project", "remote.git"});
    project.git({"remote", "add", "origin", "../remote.git"});
    project.git({"fetch", "-q"});
    add_empty_rust_log(dir);
    std::filesystem::remove_all(dir / ".git/hooks");
    std::filesystem::create_directory_symlink("project", box / "sample/compiler");
    write_file(box / "backlog.jsonl", kSampleBacklog);
    project.ok({"import", box / "backlog.jsonl"});
    project.ok({"sync"});
    project.human({"export", "--format", "jsonl", "--out", box / "events.jsonl"});
  }

  /// Makes a missing input, if its name tells what it should hold.
  void provide(const std::string& parameter, const Path& file) const {
    const std::map<Path, std::string> by_extension = {
        {".jsonl", read_file(box / (parameter == "--log" ? "events.jsonl" : "backlog.jsonl"))},
        {".json", R"([{"number":7,"title":"Fix the lexer","state":"OPEN"}])"},
        {".csv", "Title,Priority\nFix the lexer,High\n"},
        {".md", "- [ ] Fix the lexer\n"},
        {".txt", "Fix the lexer\n"},
        {".cu", read_file(box / "sample/project/softmax.cu")}};
    if (const auto text = by_extension.find(file.extension()); text != by_extension.end() && !exists(file))
      write_file(file, text->second);
  }

  /// Empty if it can run in `dir`, which then has its inputs.
  std::string why_not_run(const DocExample& example, const Json& parsed, const Path& dir) const {
    if (takes_long(parsed.at("command"), example.words)) return "long-running";
    if (std::ranges::any_of(example.words, is_placeholder)) return "placeholder";
    if (example.has_input || std::ranges::count(example.words, "-") > 0) return "standard input";
    for (const std::string& word : example.words) {
      const bool is_outside = word.starts_with('/') || word.starts_with('~') || word.starts_with("../..");
      if (is_outside || word.starts_with("-C")) return "outside the sample";
    }
    for (const auto& files : parsed.at("files").items()) {
      if (files.key() == "--out") continue;
      for (const std::string file : files.value()) {
        provide(files.key(), dir / file);
        if (!exists(dir / file)) return "outside the sample";
        // The words after a program's name are its own.
        if (files.key() == "command") break;
      }
    }
    return "";
  }

  /// Returns `run`, or why it was only parsed.
  std::string check(const DocExample& example, const Path& dir) {
    Args question = {"completion", "parse", "--"};
    // 1 is a sound count, duration, priority and id.
    for (const std::string& word : example.words) question.push_back(is_placeholder(word) ? "1" : word);
    const Reply parsed = Checkout(dir).grite(question);
    if (parsed.exit != 0) {
      const bool stands_for_a_choice = std::ranges::any_of(example.words, is_placeholder) &&
                                       parsed.err.find(R"(cannot be \"1\")") != std::string::npos;
      if (!stands_for_a_choice) fail(example, "does not parse", parsed);
      return stands_for_a_choice ? "placeholder" : "wrong";
    }
    if (std::string reason = why_not_run(example, parsed.data, dir); !reason.empty()) return reason;

    Command command{.argv = {"timeout", "60", grite_program()},
                    .directory = dir,
                    .env = {{"GRITE_NO_DAEMON", "1"}, {"GIT_ALLOW_PROTOCOL", "file"}, {"CODEX_HOME", dir}}};
    if (example.env.contains("GRITE_ACTOR")) command.env["GRITE_ACTOR"] = example.env.at("GRITE_ACTOR");
    command.argv.insert(command.argv.end(), example.words.begin(), example.words.end());
    const Output output = run(command);
    if (output.exit == 124) {
      fail(example, "did not end: if its command never does, name it in `takes_long`", output);
    } else if (!std::set{0, 3, 4, 5, 7}.contains(output.exit)) {
      fail(example, fmt::format("gave exit {}", output.exit), output);
    }
    return output.exit == 0 ? "run" : fmt::format("run with exit {}", output.exit);
  }

  void check_all(const std::vector<DocBlock>& blocks) {
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      using std::filesystem::copy_options;
      for (std::size_t i = next++; i < blocks.size(); i = next++) {
        // Removed at once: files that have reached the disk take far longer to delete.
        const Scratch copy;
        std::filesystem::copy(box / "sample", copy.path(),
                              copy_options::recursive | copy_options::copy_symlinks);
        for (const DocExample& example : blocks[i]) {
          const std::string outcome = check(example, copy / "project");
          const std::scoped_lock lock(mutex);
          ++outcomes[outcome];
          if (std::getenv("SHOW_EXAMPLES") != nullptr) fmt::print("{:20}{}\n", outcome, example.place);
        }
      }
    };
    std::vector<std::future<void>> workers(4);
    for (auto& worker : workers) worker = std::async(std::launch::async, work);
    for (auto& worker : workers) worker.get();
  }

  void fail(const DocExample& example, const std::string& what, const Output& output) {
    const std::scoped_lock lock(mutex);
    failures.push_back(fmt::format("{}\n  {}\n  {}", example.place, what, output.err));
  }

  Sandbox box;
  std::mutex mutex;
  std::map<std::string, int> outcomes;
  Args failures;
};

TEST_F(DocsExamples, AllOfThemWork) {
  std::vector<DocBlock> blocks = examples_in("README.md", read_file(source_file("README.md")));
  for (const auto& file : std::filesystem::directory_iterator(source_file("docs"))) {
    const Path name = "docs" / file.path().filename();
    if (name.extension() != ".md") continue;
    // Another test holds the page to the table, whose examples count even before the page is made again.
    const std::string page =
        name == "docs/cli.md" ? Checkout(box.path()).human({"help", "--markdown"}).out : read_file(file);
    std::ranges::move(examples_in(name, page), std::back_inserter(blocks));
  }
  check_all(blocks);
  for (const std::string& failure : failures) ADD_FAILURE() << failure;

  int were_run = 0;
  int only_parsed = 0;
  for (const auto& [outcome, count] : outcomes) {
    (outcome.starts_with("run") ? were_run : only_parsed) += count;
    fmt::print("{:5} {}\n", count, outcome);
  }
  fmt::print("{} examples were run, and {} only parsed. SHOW_EXAMPLES=1 lists them.\n", were_run,
             only_parsed);
  EXPECT_GT(outcomes["run"], only_parsed);
}

TEST_F(DocsExamples, AWrongOneIsNamedWithItsLine) {
  check_all(examples_in("page.md", R"(grite prose is no example
```sh
grite claim 4f2a91c0 && grite close 4f2a91c0 --reason "a; b" >/dev/null  # grite comment
grite experiment --agnets 4
while id=$(git grite task list --state done); do work "$id"; done
grite repair DIR --agents N \
  --backend quantum
grite task dep add bd-12 --blocked-by bd-12
grite close ID --next
```
```console
$ grite mine --log README.md
grite printed this
```
)"));
  std::ranges::sort(failures);
  EXPECT_THAT(failures,
              ElementsAre(HasSubstr("page.md:12: grite mine --log README.md\n  gave exit 2"),
                          HasSubstr("page.md:4: grite experiment --agnets 4\n  does not parse"),
                          HasSubstr("page.md:5: "), HasSubstr("page.md:6: "), HasSubstr("page.md:8: ")));
  EXPECT_THAT(outcomes, ElementsAre(Pair("placeholder", 1), Pair("run", 2), Pair("run with exit 2", 2),
                                    Pair("wrong", 3)));
}

}  // namespace
}  // namespace grite::test
