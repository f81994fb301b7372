#include "tests/reliability/transports/hosted.h"

namespace grite::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// Matches the password in any form: plain, percent-encoded, or in a Basic header.
const std::string kAnyForm = "sesame|YWdlbnQ6b3BlbiBzZXNhbWVANC81";

class PasswordIn : public Hosted, public testing::WithParamInterface<std::string> {
 protected:
  PasswordIn() {
    const std::string open = http_url("agent:" + kPasswordInUrl + "@");
    alice.git({"config", "remote.origin.url", http_url() + "remote.git"});
    const auto set = [&](const std::string& key, const std::string& value) {
      alice.git({"config", key, value});
    };
    if (GetParam() == "helper") use_http(alice);
    if (GetParam() == "griteRemote") set("grite.remote", open + "remote.git");
    if (GetParam() == "insteadOf") set("url." + open + ".insteadOf", http_url());
    if (GetParam() == "pushurl") {
      set("remote.origin.url", box.remote());
      set("remote.origin.pushurl", open + "remote.git");
    }
    if (GetParam() == "extraHeader")
      set("http.extraHeader", "Authorization: Basic YWdlbnQ6b3BlbiBzZXNhbWVANC81");
  }
};

INSTANTIATE_TEST_SUITE_P(, PasswordIn,
                         testing::Values("helper", "griteRemote", "insteadOf", "pushurl", "extraHeader"),
                         [](const auto& test) { return test.param; });

TEST_P(PasswordIn, IsInNoMessageFileOrCommandLineThoughTheServerEchoesIt) {
  const Checkout traced = alice.with("GIT_TRACE", box / "commands").with("GIT_CURL_VERBOSE", "1");
  std::string echoes;
  for (int i = 0; i < 100; ++i) echoes += "service=git-receive-pack echo\n";
  arm(echoes);
  const Reply refused = traced.grite({"claim", task});
  EXPECT_THAT(refused, Fails(Exit::environment, "no agent:[masked]"));
  std::string said = refused.err;

  alice.git({"config", "grite.syncInterval", "1ms"});
  traced.with("GRITE_NO_DAEMON", "0").ok({"status"});
  const Path log = alice.grite_dir() / "daemon.log";
  wait_until("a failed sync", [&] { return read_file(log).find("cannot sync") != std::string::npos; });
  alice.git({"config", "--unset", "grite.syncInterval"});
  alice.ok({"daemon", "stop"});
  arm("");
  for (const Args& command : {Args{"status"}, {"claim", task}, {"doctor"}, {"log"}}) {
    const Reply reply = traced.grite(command);
    said += reply.out + reply.err;
  }

  EXPECT_THAT(said, HasSubstr(R"("scope":"remote")"));
  EXPECT_THAT(said, Not(testing::ContainsRegex(kAnyForm)));
  EXPECT_THAT(read_file(box / "commands"), HasSubstr("remote-http"));
  EXPECT_THAT(run({.argv = {"grep", "-rlE", kAnyForm, alice.grite_dir(), box / "commands"}}).out, IsEmpty());
}

class Prompt : public Hosted {
 protected:
  Prompt() { write_script(box / "dialog", R"([ -z "$DISPLAY$WAYLAND_DISPLAY" ] || : >"$0.shown"; exit 1)"); }

  /// Claims at a terminal on a desktop, with the daemon and without it, and expects `advice` and no question.
  void expect_no_prompt(const std::string& advice) const {
    const std::string at_terminal =
        "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
    for (const char* alone : {"0", "1"}) {
      const Output output = run({.argv = {"python3", "-c", at_terminal, grite_program(), "claim", task},
                                 .directory = alice.path(),
                                 .env = {{"GRITE_NO_DAEMON", alone},
                                         {"DISPLAY", "none"},
                                         {"WAYLAND_DISPLAY", "none"},
                                         {"GIT_ASKPASS", box / "dialog"},
                                         {"SSH_ASKPASS", box / "dialog"},
                                         {"SSH_ASKPASS_REQUIRE", "force"}}});
      EXPECT_THAT(output, Exits(Exit::environment));
      EXPECT_THAT(output.out, HasSubstr(advice));
    }
    EXPECT_FALSE(exists(box / "dialog.shown"));
  }
};

TEST_F(Prompt, NoneForAMissingPasswordThoughAScriptMayGiveIt) {
  alice.git({"config", "remote.origin.url", http_url("agent@") + "remote.git"});
  expect_no_prompt("set up a credential helper");

  write_script(box / "token", "echo '" + kPassword + "'");
  alice.with("GIT_ASKPASS", box / "token").ok({"claim", task});
}

TEST_F(Prompt, NoneForAnUnknownHostOrALockedKey) {
  if (!use_ssh(alice)) GTEST_SKIP() << "no sshd";
  std::filesystem::rename(server / "known_hosts", server / "later");
  expect_no_prompt("does not trust the host key");
  std::filesystem::rename(server / "later", server / "known_hosts");
  std::filesystem::copy(server / "key", server / "open_key");
  run({.argv = {"ssh-keygen", "-p", "-a", "1", "-P", "", "-N", "a phrase", "-f", server / "key"}});
  expect_no_prompt("an SSH agent");

  const std::string ssh = alice.git({"config", "core.sshCommand"}) + " -i " + (server / "open_key").string();
  alice.with("GIT_SSH_COMMAND", ssh).ok({"claim", task});
}

TEST_F(Prompt, NoneInTheEditorFromABackgroundSync) {
  write_script(box / "editor", R"([ -z "$VSCODE_GIT_IPC_HANDLE" ] || : >"$0.shown"; exit 1)");
  alice.git({"config", "remote.origin.url", http_url() + "remote.git"});
  alice.git({"config", "grite.syncInterval", "1ms"});

  alice.with("GRITE_NO_DAEMON", "0")
      .with("GIT_ASKPASS", box / "editor")
      .with("VSCODE_GIT_IPC_HANDLE", "none")
      .create("Unsent");

  const Path log = alice.grite_dir() / "daemon.log";
  wait_until("a failed sync", [&] { return read_file(log).find("denied access") != std::string::npos; });
  EXPECT_FALSE(exists(box / "editor.shown"));
}

}  // namespace
}  // namespace grite::test
