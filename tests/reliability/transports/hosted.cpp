#include "tests/reliability/transports/hosted.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

namespace grite::test {
namespace {

const Path kSshd = "/usr/sbin/sshd";

// SESSION lets a hook cut the connection that it runs under.
constexpr std::string_view kSshdConfig = R"(HostKey {0}/host_key
AuthorizedKeysFile {0}/key.pub
Banner {0}/banner
StrictModes no
PermitUserRC no
PasswordAuthentication no
KbdInteractiveAuthentication no
SetEnv HOME={0}
ForceCommand export SESSION=$PPID; eval "$SSH_ORIGINAL_COMMAND"
)";

constexpr std::string_view kSshConfig = R"(HostName 127.0.0.1
Port {1}
HostKeyAlias forge
IdentityFile {0}/key
IdentityAgent none
UserKnownHostsFile {0}/known_hosts
GlobalKnownHostsFile /dev/null
KexAlgorithms curve25519-sha256
)";

}  // namespace

Hosted::Hosted() {
  for (const char* name :
       {"http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"})
    unsetenv(name);
  write_file(server / "requests", "");
  arm("");
  front_.emplace(Command{.argv = {"python3", source_file("tests/reliability/transports/front.py"), box.path(),
                                  server, "agent:" + kPassword, kSshd}});
  alice.ok({"sync"});
  bob.ok({"sync"});
  wait_until("the server's ports", [&] { return front_->out().ends_with('\n'); });
  std::istringstream(front_->out()) >> http_port_ >> ssh_port_;
}

std::string Hosted::http_url(const std::string& login) const {
  return fmt::format("http://{}127.0.0.1:{}/", login, http_port_);
}

void Hosted::use_http(const Checkout& clone) const {
  write_file(server / "logins", http_url("agent:" + kPasswordInUrl + "@") + "\n");
  clone.git({"config", "remote.origin.url", "web:remote.git"});
  clone.git({"config", "url." + http_url() + ".insteadOf", "web:"});
  clone.git(
      {"config", "credential." + http_url() + ".helper", "store --file=" + (server / "logins").string()});
}

void Hosted::set_up_ssh() const {
  // As root, sshd needs this empty folder, which the system makes only for its own sshd.
  if (geteuid() == 0) std::filesystem::create_directories("/run/sshd");
  for (const char* key : {"host_key", "key"})
    run({.argv = {"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", server / key}});
  write_file(server / "banner", "This\nsystem\nis\nfor\nauthorised\nusers\nonly\n");
  write_file(server / "known_hosts", "forge " + read_file(server / "host_key.pub"));
  write_file(server / "sshd_config", fmt::format(kSshdConfig, server.string()));
  write_file(server / "ssh_config", fmt::format(kSshConfig, server.string(), ssh_port_));
}

bool Hosted::use_ssh(const Checkout& clone) {
  if (!exists(kSshd)) return false;
  if (!exists(server / "ssh_config")) set_up_ssh();
  clone.git({"config", "remote.origin.url", "shell:remote.git"});
  clone.git({"config", "url.127.0.0.1:" + box.path().string() + "/.insteadOf", "shell:"});
  clone.git({"config", "core.sshCommand", "ssh -F " + (server / "ssh_config").string()});
  return true;
}

void Hosted::arm(const std::string& faults) const {
  write_file(server / "faults", faults);
}

std::vector<long long> Hosted::requests(const std::string& text) const {
  std::vector<long long> times;
  std::istringstream lines(read_file(server / "requests"));
  for (std::string line; std::getline(lines, line);) {
    if (line.find(text) != std::string::npos) times.push_back(std::stoll(line));
  }
  return times;
}

std::string Hosted::holder() {
  const Checkout witness = box.joined_clone(fmt::format("witness-{}", ++witnesses_));
  const Json claim = witness.task(task).at("claim");
  return claim.is_null() ? "nobody" : claim.at("actor_name").get<std::string>();
}

}  // namespace grite::test
