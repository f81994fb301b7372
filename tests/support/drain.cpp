#include "tests/support/drain.h"

#include <fmt/core.h>

#include <future>

#include "grite/base/error.h"

namespace grite::test {
namespace {

void work_until_nothing_is_ready(const Checkout& agent, const Finish& finish) {
  for (;;) {
    const Reply claim = agent.grite({"claim", "task"});
    if (claim.exit == static_cast<int>(Exit::not_found)) return;
    if (claim.exit != 0) {
      throw std::runtime_error(fmt::format("`grite claim task` gave exit {}: {}", claim.exit, claim.err));
    }
    finish(agent, claim.data.at("task"));
  }
}

}  // namespace

void drain(const std::vector<Checkout>& agents, const Finish& finish) {
  std::vector<std::future<void>> workers;
  workers.reserve(agents.size());
  for (const Checkout& agent : agents) {
    workers.push_back(std::async(std::launch::async, [&] { work_until_nothing_is_ready(agent, finish); }));
  }
  for (std::future<void>& worker : workers) worker.get();
}

std::string plain_backlog(std::string_view prefix, int count, std::string_view status) {
  std::string text;
  for (int i = 0; i < count; ++i) {
    text += fmt::format(R"({{"id":"{0}-{1}","title":"Task {1} of {0}","status":"{2}","priority":2,)"
                        R"("issue_type":"task","created_at":"2025-01-01T00:00:00Z",)"
                        R"("updated_at":"2025-01-02T00:00:00Z"}})"
                        "\n",
                        prefix, i, status);
  }
  return text;
}

}  // namespace grite::test
