#include <filesystem>
#include <map>
#include <random>

#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class SettingUp : public ::testing::Test {
 protected:
  using Snapshot = std::map<std::string, std::string>;

  /// Every name, mode, link and byte of the worktree and its hooks.
  Snapshot snapshot() const {
    namespace fs = std::filesystem;
    Snapshot all;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(repo.path())) {
      const std::string name = entry.path().lexically_relative(repo.path());
      if (name.starts_with(".git/") && !name.starts_with(".git/hooks")) continue;
      all[name] = std::to_string(static_cast<int>(entry.symlink_status().permissions())) +
                  (entry.is_symlink()     ? " -> " + fs::read_symlink(entry).string()
                   : entry.is_directory() ? "/"
                                          : " " + read_file(entry));
    }
    return all;
  }

  /// Sets up twice, runs `meanwhile`, and removes.
  void round_trip(const std::string& tool, const std::function<void()>& meanwhile) const {
    const Snapshot before = snapshot();
    EXPECT_THAT(repo.ok({"setup", tool}).at("changed"), Not(IsEmpty()));
    const Snapshot after = snapshot();
    EXPECT_THAT(repo.ok({"setup", tool}).at("changed"), IsEmpty());
    EXPECT_EQ(snapshot(), after);
    meanwhile();
    repo.ok({"setup", tool, "--remove"});
    EXPECT_EQ(snapshot(), before);
  }

  void put(const std::string& name, std::string_view text) const { write_file(repo.path() / name, text); }
  void put_program(const std::string& name, std::string_view text) const {
    put(name, text);
    std::filesystem::permissions(repo.path() / name, std::filesystem::perms::owner_all);
  }
  std::string text(const std::string& name) const { return read_file(repo.path() / name); }

  Output shell(const std::string& line, std::string input = {}) const {
    return run(
        {{"sh", "-c", line}, repo.path(), {{"PATH", path}, {"GRITE_NO_DAEMON", "1"}}, std::move(input)});
  }
  /// The held path cannot be committed, and a commit of nothing can, which it returns.
  Output expect_guarded() const {
    EXPECT_THAT(shell("touch held && git add held && git commit -qm Held"), Fails(1, "held by ann"));
    Output commit = shell("git rm -qf held && git commit -qm Free --allow-empty");
    EXPECT_THAT(commit, Exits(0));
    return commit;
  }
  void hold() const { repo.as("ann").ok({"claim", "path", "held"}); }

  Sandbox box;
  Checkout repo = box.repository().with("GRITE_NO_DAEMON", "1");
  std::string path = path_with(grite_program().parent_path());
};

TEST_F(SettingUp, AgentHooksBlockHeldEditsAndAreHarmlessWithoutGrite) {
  hold();
  write_script(box / "old/grite", "exit 2");
  for (const auto& [tool, hooks] : Env{{"claude", ".claude/settings.json"}, {"codex", ".codex/hooks.json"}}) {
    round_trip(tool, [&, file = hooks] {
      const auto command = [&](const char* event) -> std::string {
        return Json::parse(text(file)).at("hooks").at(event).at(0).at("hooks").at(0).at("command");
      };
      const std::string call = R"({"tool_input":{"file_path":"held"}})";
      EXPECT_THAT(shell(command("PreToolUse"), call), Fails(2, "held by ann"));
      EXPECT_THAT(shell(command("SessionStart")).out, HasSubstr("You hold no claim"));
      for (const char* folder : {"old", "none"}) {
        for (const char* event : {"PreToolUse", "SessionStart"}) {
          const Output output = shell("PATH=" + (box / folder).string() + "; " + command(event), call);
          EXPECT_THAT(output, Exits(0));
          EXPECT_EQ(output.out + output.err, "");
        }
      }
    });
  }
}

TEST_F(SettingUp, KeepsLayoutMarkLineEndsAndLaterEdits) {
  const std::string start =
      "\xef\xbb\xbf{\r\n\t\"z\": 1.50,\r\n\t\"mcpServers\": {\r\n\t\t\"a\": { \"x\": \"}\\\"\" }";
  put_program(".mcp.json", start + "\r\n\t}\r\n}");
  put("CLAUDE.md", "# Ours\r\nNo last line end");
  put(".claude/settings.json", R"({"hooks": { }})");
  round_trip("claude", [&] {
    EXPECT_EQ(text(".mcp.json"),
              start +
                  ",\r\n\t\t\"grite\": {\r\n\t\t\t\"type\": \"stdio\",\r\n\t\t\t\"command\": "
                  "\"grite\",\r\n\t\t\t\"args\": [\r\n\t\t\t\t\"mcp\"\r\n\t\t\t]\r\n\t\t}\r\n\t}\r\n}");
  });

  put("AGENTS.md", "Before\n");
  put(".codex/config.toml", "# Ours\nmodel = 'x'\n");
  repo.ok({"setup", "codex"});
  put("AGENTS.md", text("AGENTS.md") + "After\n");
  put(".codex/config.toml", text(".codex/config.toml") + "[tui]\n");
  repo.ok({"setup", "codex", "--remove"});
  EXPECT_EQ(text("AGENTS.md"), "Before\nAfter\n");
  EXPECT_EQ(text(".codex/config.toml"), "# Ours\nmodel = 'x'\n[tui]\n");
}

TEST_F(SettingUp, AnyLayoutOfSettingsKeepsItsMeaningAndComesBack) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Json settings = Json::object();
    for (const char* place :
         {"/model", "/hooks/Stop/0", "/hooks/PreToolUse/0/matcher", "/hooks/SessionStart/0"}) {
      if (random() % 2 == 0)
        settings[Json::json_pointer(place)] = Json::array({"]\\", 1, nullptr})[random() % 3];
    }
    put(".claude/settings.json", settings.dump(static_cast<int>(random() % 6) - 1));
    round_trip("claude", [&] {
      const Json now = Json::parse(text(".claude/settings.json"));
      for (const Json& step : Json::diff(settings, now)) EXPECT_EQ(step.at("op"), "add") << step;
      EXPECT_THAT(now.at("hooks").at("PreToolUse").back().dump(), HasSubstr("grite guard"));
    });
  }
}

TEST_F(SettingUp, LinkedInstructionsHaveOnePassageUntilBothAgentsAreRemoved) {
  put("AGENTS.md", "");
  std::filesystem::create_symlink("AGENTS.md", repo.path() / "CLAUDE.md");
  std::filesystem::create_directory(repo.path() / ".codex");
  round_trip("codex", [&] {
    round_trip("claude", [&] { EXPECT_THAT(text("CLAUDE.md"), HasSubstr("grite claim task")); });
  });
}

TEST_F(SettingUp, BadFileIsNamedWithItsLineAndNothingIsWritten) {
  for (const auto& [tool, name, content] : {std::tuple("claude", ".claude/settings.json", "{\n\"a\": 1,}"),
                                            {"claude", ".claude/settings.json", "{\n\"hooks\": []}"},
                                            {"claude", "CLAUDE.md", "Ours\n<!-- grite:begin -->\n"},
                                            {"codex", ".codex/config.toml", "a = 1\na = 2\n"},
                                            {"codex", ".codex/config.toml", "a = 1\nmcp_servers = {}\n"}}) {
    put(name, content);
    const Snapshot before = snapshot();
    EXPECT_THAT(repo.human({"setup", tool}), Fails(2, std::string(name) + ":2: "));
    EXPECT_EQ(snapshot(), before);
    std::filesystem::remove(repo.path() / name);
  }
}

TEST_F(SettingUp, HookThatWasThereStillRuns) {
  hold();
  for (const char* hook : {"#!/bin/sh -e\necho ours\nexit 0\n", "exec echo ours",
                           "#!/usr/bin/awk -f\nBEGIN { print \"ours\" }\n"}) {
    put_program(".git/hooks/pre-commit", hook);
    round_trip("git", [&] { EXPECT_EQ(expect_guarded().err, "ours\n") << hook; });
  }
  put_program(".git/hooks/pre-commit", "#!/usr/bin/env perl\nprint $0 =~ s|.*/||r;\n");
  round_trip("git", [&] { EXPECT_EQ(expect_guarded().err, "pre-commit"); });

  std::filesystem::permissions(repo.path() / ".git/hooks/pre-commit", std::filesystem::perms::owner_read);
  round_trip("git", [&] { EXPECT_EQ(expect_guarded().err, ""); });
}

TEST_F(SettingUp, OneScriptForSeveralHooksStaysOne) {
  hold();
  put_program("tools/hook", "#!/bin/sh\nbasename \"$0\"\n");
  for (const char* name : {"pre-commit", "post-merge", "post-commit"})
    std::filesystem::create_symlink("../../tools/hook", repo.path() / ".git/hooks" / name);
  round_trip("git", [&] { EXPECT_EQ(expect_guarded().err, "pre-commit\npost-commit\n"); });
}

TEST_F(SettingUp, FollowsHooksPathAndLeavesHuskysOwnFolderAlone) {
  hold();
  repo.git({"config", "core.hooksPath", "my hooks"});
  round_trip("git", [&] { expect_guarded(); });

  repo.git({"config", "core.hooksPath", ".husky/_"});
  put(".husky/_/h", "sh -e \"$(dirname \"$(dirname \"$0\")\")/$(basename \"$0\")\"\n");
  put_program(".husky/_/pre-commit", "#!/bin/sh\n. \"$(dirname \"$0\")/h\"\n");
  put(".husky/pre-commit", "echo ours\n");
  round_trip("git", [&] {
    EXPECT_EQ(expect_guarded().err, "ours\n");
    EXPECT_THAT(text(".husky/_/pre-commit"), Not(HasSubstr("grite")));
  });

  repo.git({"config", "core.hooksPath", "/dev/null"});
  EXPECT_THAT(repo.human({"setup", "git"}), Fails(5, "hooks are turned off"));
}

TEST_F(SettingUp, MergeClosesItsTaskAfterSetupFromAFolderOfAnotherWorktree) {
  const Checkout side = box.worktree(repo, "side").with("GRITE_NO_DAEMON", "1");
  side.commit("src/a.c", "a\n");
  side.ok({"-C", "src", "setup", "git"});
  const std::string task = side.create("Lexer");
  side.ok({"claim", task});
  side.ok({"submit", task});
  const Output merge = shell("git merge -q side");
  EXPECT_THAT(merge, Exits(0));
  EXPECT_EQ(merge.err, "");
  EXPECT_EQ(repo.task(task).at("state"), "closed");
}

}  // namespace
}  // namespace grite::test
