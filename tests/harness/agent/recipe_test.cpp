#include <gmock/gmock.h>

#include "grite/base/text.h"
#include "grite/os/environment.h"
#include "grite/os/file.h"
#include "tests/harness/agent/crew.h"

namespace grite::test {
namespace {

/// The CMD of each recipe in the manual.
std::vector<std::string> documented_recipes() {
  constexpr std::string_view kLead = "grite repair kernels --agent-cmd '";
  const std::string manual = grite::read_file(source_file("docs/repair-agents.md"));
  std::vector<std::string> recipes;
  for (const std::string_view line : split(manual, '\n')) {
    if (line.starts_with(kLead))
      recipes.emplace_back(line.substr(kLead.size(), line.size() - kLead.size() - 1));
  }
  return recipes;
}

TEST(Recipes, EachFixesAFileThroughAScriptedStandIn) {
  const std::string path = path_with(source_file("tests/harness/agent/stand_ins"));
  const std::vector<std::string> recipes = documented_recipes();
  EXPECT_EQ(recipes.size(), 3);
  for (const std::string& recipe : recipes) {
    Crew crew;
    crew.add_task("a.cu");
    crew.plan.agent_cmd = recipe;
    crew.start(crew.workplace("one").with("PATH", path)).wait();
    EXPECT_EQ(crew.landed(), "Fix a.cu") << recipe << "\n" << Json(crew.repo.events("attempt"));
  }
}

}  // namespace
}  // namespace grite::test
