#include <fmt/format.h>

#include "grite/base/text.h"
#include "grite/commands/page.h"
#include "grite/commands/reply.h"
#include "grite/os/file.h"
#include "harness/commands/repair_commands.h"
#include "harness/search/lines.h"
#include "harness/search/precedents.h"
#include "harness/search/proposals.h"
#include "harness/search/search.h"
#include "kernels/commands/report.h"
#include "kernels/commands/request.h"
#include "kernels/format/source_text.h"

namespace grite::harness {
namespace {

Error nothing_found(const kernels::KernelFile& kernel, const SearchResult& result, const Json& data) {
  std::string hint = fmt::format("{}`grite kernel verify` shows the failure in full",
                                 result.exhausted ? "" : "--candidates allows more; ");
  if (kernel.real_path.empty() && editing::lex(kernel.source).size() > editing::kMostSearchedTokens)
    hint = fmt::format("the search takes at most {} tokens; keep only the kernel and what it calls",
                       editing::kMostSearchedTokens);
  return {Exit::check_failed,
          fmt::format("no fix for {} in {} ({})", kernel.name,
                      counted(static_cast<std::int64_t>(result.candidates), "candidate"),
                      kernels::quoted_safely(editing::symptom_of(*result.failure))),
          hint, std::make_shared<Json>(data)};
}

void write_fix(const kernels::KernelFile& kernel, const std::string& was, const std::string& is) {
  namespace fs = std::filesystem;
  const fs::path path = fs::canonical(kernel.editable_path());
  if (read_file(path) != was) {
    throw Error(Exit::environment,
                fmt::format("{} changed during the search, and is left as it is", kernel.name),
                "run the command again");
  }
  const fs::perms mode = fs::status(path).permissions();
  replace_file(path, is, {.mode = static_cast<mode_t>(mode)});
  fs::permissions(path, mode);
}

Reply run_mend(Context& context) {
  const std::string name = context.args().get("file");
  const kernels::KernelFile kernel =
      kernels::read_kernel_file(name, context.cwd(), kernels::source_options_of(context));
  if (kernel.python) {
    throw Error(Exit::bad_input, fmt::format("{} is in Python, and the search edits only CUDA", name),
                "`grite repair --agent-cmd CMD` hands it to a coding agent");
  }
  const std::string bytes = kernels::read_source(kernel.editable_path(), name);
  SearchOptions options{.verify = kernels::verify_options_of(context)};
  if (const auto most = context.args().count("--candidates"))
    options.candidates = static_cast<std::size_t>(*most);
  kernels::Oracle oracle(kernels::host_of(context));
  const SearchResult result = mend(kernel, {}, oracle, options);

  Json data{{"file", name},
            {"result", "passes"},
            {"candidates", result.candidates},
            {"same_code", result.same_code},
            {"written", false}};
  if (!result.failure) return {.data = std::move(data)};
  data["fault"] = name_of(result.failure->fault);
  data["result"] = result.source ? "fixed" : "unfixed";
  if (!result.source) {
    data["exhausted"] = result.exhausted;
    throw nothing_found(kernel, result, data);
  }
  data["diff"] = editing::unified_diff(kernel.code_name(), kernel.editable_text(),
                                       kernels::decode_source(*result.source, name));
  if (context.args().has("--write")) {
    write_fix(kernel, bytes, *result.source);
    data["written"] = true;
  }
  return {.data = std::move(data)};
}

void render_mend(const Json& data, Page& page) {
  const std::string file = data.at("file");
  if (data.at("result") == "passes") {
    page.line({{"PASS ", Style::good}, {file, Style::bold}, {": there is nothing to mend"}});
    return;
  }
  const std::string diff = data.at("diff");
  for (const std::string_view line : split(diff, '\n'))
    page.line({{std::string(line), line[0] == '+'   ? Style::good
                                   : line[0] == '-' ? Style::bad
                                                    : Style::plain}});
  page.line({{data.at("written") == true ? "Mended " : "Found a fix for ", Style::good},
             {file, Style::bold},
             {fmt::format(" ({}) in {}", data.at("fault").get<std::string>(),
                          counted(data.at("candidates"), "candidate"))}});
  if (data.at("written") == false) page.hint("--write changes the file");
}

}  // namespace

Command mend_command() {
  return {
      .name = "mend",
      .summary = "Search for a small edit that makes a wrong kernel pass",
      .description =
          "Tries edits of the source, the likeliest first, and prints the first that the oracle passes on "
          "two seeds as a diff. It is a search, not a model, and needs no repository. docs/search.md lists "
          "the edits.",
      .parameters = {{"file", Type::file, "FILE", "A kernel file", Occurs::once},
                     {"--write", Type::flag, "", "Change the file"},
                     {"--candidates", Type::count, "N", "The most edits to try (default: 500)"},
                     {"--seed", Type::count, "N", "Picks the shapes and values (default: 1)"},
                     {"--backend", Type::choice, "auto|gpu|cpu",
                      "Where to run; auto takes a GPU if there is one"},
                     {"--op", Type::word, "NAME|FILE", "The op, in place of the file's `op:` line"},
                     {"-I", Type::file, "DIR", "A folder to search for headers", Occurs::any},
                     {"-D", Type::word, "MACRO", "A macro, as NAME or NAME=VALUE", Occurs::any}},
      .examples = {{"See a fix", "grite mend softmax.cu"},
                   {"Search for longer, and apply it", "grite mend softmax.cu --candidates 5000 --write"}},
      .returns =
          "`file`, `result` (`fixed` or `passes`), `fault`, `diff`, `candidates`, `same_code`, `written`. On "
          "exit 7, `error.details` has `fault`, `candidates`, `exhausted`",
      .handler = run_mend,
      .render = render_mend};
}

}  // namespace grite::harness
