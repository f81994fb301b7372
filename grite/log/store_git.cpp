#include "grite/log/store_git.h"

#include "grite/log/git_store.h"
#include "grite/os/git_environment.h"

namespace grite {

ProcessResult git_in_store(const std::filesystem::path& grite_dir, const Environment& env,
                           std::vector<std::string> argv, std::string input) {
  ProcessSpec spec{.argv = std::move(argv),
                   .dir = grite_dir,
                   .env = without_repository(env),
                   .input = std::move(input),
                   .die_with_parent = true};
  spec.env.set("GIT_DIR", store_path(grite_dir).native());
  spec.env.set("LC_ALL", "C");
  return run_process(spec);
}

}  // namespace grite
