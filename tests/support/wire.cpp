#include "tests/support/wire.h"

#include "tests/support/environment.h"
#include "tests/support/text.h"

namespace grite::test {
namespace {

constexpr std::string_view kWrapper = R"sh(wire=${0%/*}
PATH=${PATH#"$wire":}
hang_up() {
  : >"$wire/hung-up"
  echo 'fatal: the remote end hung up unexpectedly' >&2
  exit 128
}
hold() {
  : >"$wire/arrived"
  while [ -e "$wire/held" ]; do sleep 0.01; done
}
case " $* " in
  *' push '*) [ ! -e "$wire/cut" ] || hang_up ;;
  *' fetch '* | *' ls-remote '*) [ ! -e "$wire/cut" ] || hang_up; exec git "$@" ;;
  *) exec git "$@" ;;
esac
echo "$*" >>"$wire/pushes"
if [ -e "$wire/armed" ] && mv "$wire/armed" "$wire/fault" 2>/dev/null; then
  . "$wire/fault"
fi
exec git "$@")sh";

constexpr std::string_view kSavePush = R"sh(printf '%s\0' "$@" >"$wire/arguments"
{ export -p; echo "cd '$PWD' && xargs -0 git <'$wire/arguments'"; } >"$wire/delayed"
hold
hang_up)sh";

}  // namespace

Wire::Wire(Path folder) : folder_(std::move(folder)) {
  write_script(folder_ / "git", kWrapper);
  write_file(folder_ / "pushes", "");
}

Checkout Wire::attach(const Checkout& checkout) const {
  return checkout.with("PATH", path_with(folder_));
}

std::vector<std::string> Wire::pushes() const {
  return lines_in(read_file(folder_ / "pushes"));
}

void Wire::arm(std::string_view script) const {
  std::filesystem::remove(folder_ / "arrived");
  write_file(folder_ / "held", "");
  write_file(folder_ / "armed", script);
}

void Wire::hold_push() const {
  arm("hold");
}

void Wire::hold_reply() const {
  arm(R"(git "$@" >"$wire/reply"; code=$?; hold; cat "$wire/reply"; exit $code)");
}

void Wire::lose_reply() const {
  arm(R"(git "$@" >/dev/null 2>&1; hang_up)");
}

void Wire::lose_reply_and_cut() const {
  arm(R"(git "$@" >/dev/null 2>&1; : >"$wire/cut"; hang_up)");
}

void Wire::delay_push() const {
  arm(kSavePush);
}

void Wire::await_push() const {
  wait_for_file(folder_ / "arrived");
}

void Wire::proceed() const {
  std::filesystem::remove(folder_ / "held");
}

bool Wire::deliver() const {
  await_push();
  return run({.argv = {"sh", folder_ / "delayed"}}).exit == 0;
}

void Wire::cut() const {
  write_file(folder_ / "cut", "");
}

void Wire::await_hang_up() const {
  wait_for_file(folder_ / "hung-up");
}

void Wire::mend() const {
  std::filesystem::remove(folder_ / "cut");
}

}  // namespace grite::test
