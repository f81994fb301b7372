#include <cerrno>
#include <cstdio>

#include "grite/client/relay.h"
#include "grite/client/route.h"
#include "grite/client/streams.h"
#include "grite/os/file.h"
#include "grite/os/system_world.h"

namespace grite {
namespace {

/// Nothing if the command is not for a daemon. Whatever is wrong with the repository, grite-core says it.
std::optional<Hello> hello_for(const Program& core, const Route& route,
                               const std::vector<std::string>& argv) {
  if (route.direct) return std::nullopt;
  Environment env = Environment::of_process();
  if (const std::string off = env.get("GRITE_NO_DAEMON"); !off.empty() && off != "0") return std::nullopt;
  try {
    const std::filesystem::path cwd = std::filesystem::current_path();
    std::filesystem::path dir = cwd;
    for (const std::string_view step : route.directories) dir /= step;
    const auto repository = find_repository(dir, env);
    if (repository) return make_hello(core, *repository, cwd, argv, std::move(env));
  } catch (const std::exception&) {
    return std::nullopt;
  }
  return std::nullopt;
}

int dispatch(const Route& route, const std::vector<std::string>& argv) {
  // Refuses a bad GRITE_CLOCK_SKEW before a daemon is started with it.
  SystemWorld().now();
  const auto program = find_sibling(route.program);
  if (!program) {
    throw Error(Exit::environment, "cannot find " + std::string(route.program),
                route.program == kCoreProgram
                    ? "install it beside grite, or in ../libexec/grite from there"
                    : "it comes with the full package, grite_" GRITE_VERSION
                      "_*.deb, and with `cmake --install`; the grite-coordination tarball leaves it out");
  }
  std::vector<std::string> words = {"grite"};
  if (auto hello = hello_for(*program, route, argv)) {
    if (const auto code = relay(*program, *hello)) return *code;
    if (hello->facts.retry != 0) words = {std::string(kRetryRole), hello->facts.request.hex()};
  }
  words.insert(words.end(), argv.begin(), argv.end());
  become(*program, words);
  throw file_error("run", route.program, errno);
}

const char* code_of(Exit exit) {
  if (exit == Exit::bad_input) return "invalid_args";
  return exit == Exit::daemon ? "ipc_error" : "environment_error";
}

/// The client's own messages hold no text of the user's, so they need no escaping.
int report(const Error& error, bool as_json) {
  if (as_json) {
    std::fprintf(
        stderr,
        R"({"schema_version":1,"ok":false,"error":{"code":"%s","message":"%s","hint":"%s","details":{}}})"
        "\n",
        code_of(error.exit()), error.what(), error.hint().c_str());
  } else {
    std::fprintf(stderr, "error: %s\nhint: %s\n", error.what(), error.hint().c_str());
  }
  return static_cast<int>(error.exit());
}

}  // namespace
}  // namespace grite

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "--version") {
    constexpr std::string_view kVersion = "grite " GRITE_VERSION "\n";
    if (::write(STDOUT_FILENO, kVersion.data(), kVersion.size()) > 0) return 0;
  }
  grite::occupy_standard_streams();
  const std::vector<std::string> words(argv + 1, argv + argc);
  const grite::Route route = grite::route_of(words);
  try {
    return grite::dispatch(route, words);
  } catch (const grite::Error& error) {
    return grite::report(error, route.json);
  }
}
