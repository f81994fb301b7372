#include "kernels/commands/init_command.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "grite/commands/page.h"
#include "grite/commands/reply.h"
#include "grite/os/file.h"
#include "kernels/commands/options.h"
#include "kernels/commands/request.h"
#include "kernels/draft/draft.h"
#include "kernels/format/source_text.h"

namespace grite::kernels {
namespace {

/// For a header line of a file in `folder`.
std::string path_for_header(const std::filesystem::path& file, const std::filesystem::path& folder) {
  const std::string path = weakly_canonical(file).lexically_proximate(weakly_canonical(folder)).string();
  if (path.find_first_of("\r\n\"") != std::string::npos) {
    throw Error(Exit::bad_input, fmt::format("a header line cannot name {}", path),
                "rename it, so that its path has no line break and no quote");
  }
  return path;
}

drafting::DraftOptions draft_options_of(const Context& context, const std::filesystem::path& folder) {
  drafting::DraftOptions options{
      .source = path_for_header(context.cwd() / context.args().get("file"), folder),
      .defines = context.args().all("-D")};
  for (const std::string& name : context.args().all("-I"))
    options.includes.push_back(path_for_header(context.cwd() / name, folder));
  const Host host = host_of(context);
  std::shared_ptr<const Op> chosen;
  if (const std::string op = verify_options_of(context).op; !op.empty()) {
    chosen = load_op(op, context.cwd(), host);
    options.op = op.starts_with('/') ? path_for_header(op, folder) : op;
  }
  options.load_op = [=](const std::string& name) { return chosen ? chosen : load_op(name, folder, host); };
  return options;
}

/// False if something has that name already.
bool create_draft(const std::filesystem::path& path, const std::string& text) {
  if (std::error_code absent; exists(symlink_status(path, absent))) return false;
  make_directories(path.parent_path());
  write_all(open_file(path, O_WRONLY | O_CREAT | O_EXCL).get(), text, path);
  return true;
}

Json encode_kernel(const drafting::Routine& kernel) {
  std::vector<std::string> parameters;
  for (const drafting::Formal& formal : kernel.formals)
    parameters.push_back(drafting::written(formal.type) + " " + formal.name);
  return {{"name", kernel.scope + kernel.name}, {"parameters", parameters}, {"drafts", Json::array()}};
}

Reply run_kernel_init(Context& context) {
  const std::string name = context.args().get("file");
  const drafting::Program program = drafting::read_program(name, context.cwd(), source_options_of(context));
  Json kernels = Json::array();
  for (const drafting::Routine& routine : program.routines) {
    if (routine.is_kernel) kernels.push_back(encode_kernel(routine));
  }
  if (kernels.empty()) {
    throw error_at(name, 0, "it defines no `__global__` function",
                   "name the file that has the kernels; -D supplies a macro that an `#if` needs");
  }

  const std::filesystem::path out = context.args().get("--out");
  const std::filesystem::path folder = context.cwd() / out;
  if (std::error_code absent; exists(folder, absent) && !is_directory(folder, absent))
    throw Error(Exit::bad_input, fmt::format("--out {} is no folder", out.string()),
                "name a folder for the drafts");
  const bool only_list = context.args().has("--list");
  Json drafts = Json::array();
  for (const drafting::Draft& draft : draft_headers(program, draft_options_of(context, folder))) {
    const std::string path =
        out / fmt::format("{}.{}.cu", std::filesystem::path(name).stem().string(), draft.name);
    for (Json& kernel : kernels) {
      if (drafting::has_token(draft.kernels, kernel.at("name").get<std::string>()))
        kernel["drafts"].push_back(path);
    }
    const bool is_written = !only_list && create_draft(context.cwd() / path, draft.text);
    drafts.push_back({{"path", path},
                      {"status", only_list    ? "listed"
                                 : is_written ? "written"
                                              : "exists"},
                      {"kernels", draft.kernels},
                      {"host", draft.host.empty() ? Json() : Json(draft.host)},
                      {"op", draft.op.empty() ? Json() : Json(draft.op)},
                      {"launches", draft.launches},
                      {"fill_in", draft.gaps},
                      {"text", draft.text}});
  }
  return {.data = {{"file", name}, {"kernels", kernels}, {"drafts", drafts}}};
}

void render_kernel_init(const Json& data, Page& page) {
  std::int64_t written = 0;
  std::int64_t unfinished = 0;
  for (const Json& draft : data.at("drafts")) {
    const std::string status = draft.at("status");
    const std::string op = draft.at("op").is_null() ? "no op" : draft.at("op");
    page.line({{status == "listed"    ? ""
                : status == "written" ? "wrote "
                                      : "kept ",
                status == "written" ? Style::good : Style::warning},
               {draft.at("path"), Style::bold},
               {status == "exists" ? ", which was there already" : ": " + op}});
    if (status == "exists") continue;
    for (const std::string launch : draft.at("launches")) page.line({{"  " + launch, Style::dim}});
    for (const std::string gap : draft.at("fill_in")) page.note({"  fill in", Style::warning}, gap);
    written += status == "written" ? 1 : 0;
    unfinished += draft.at("fill_in").empty() ? 0 : 1;
  }
  page.line(
      {{fmt::format("{} has {}: {} written, {} to fill in.", data.at("file").get<std::string>(),
                    counted(std::ssize(data.at("kernels")), "kernel"), counted(written, "draft"), unfinished),
        Style::bold}});
  if (written > 0)
    page.hint("the ops and sizes are guesses: read each draft, then run `grite kernel verify` on it");
}

}  // namespace

Command init_command() {
  return {
      .name = "kernel init",
      .summary = "List the kernels of a CUDA file, and draft header files that judge them in place",
      .description =
          "Follows the host code to each launch, guesses the op, and writes FILE's stem, the kernel's name "
          "and .cu: a few comment lines for `kernel verify`. What it cannot work out is a `fill-in:` line. "
          "It never overwrites a file. docs/kernel-init.md has the rules.",
      .parameters = {{"file", Type::file, "FILE", "A CUDA file with kernels and host code", Occurs::once},
                     {"--out", Type::file, "DIR", "The folder for the drafts (default: the current one)"},
                     {"--list", Type::flag, "", "Show the kernels and their launches, and write nothing"},
                     {"--op", Type::word, "NAME|FILE", "The op of every draft, in place of a guess"},
                     kIncludeOption,
                     kDefineOption},
      .examples = {{"See what a file has", "grite kernel init softmax.cu --list"},
                   {"Draft its header files", "grite kernel init softmax.cu --out checks"}},
      .returns =
          "`file`; `kernels`, each with `name`, `parameters`, `drafts`; `drafts`, each with `path`, `status` "
          "(`written`, `exists` or `listed`), `kernels`, `host`, `op`, `launches`, `fill_in`, `text`",
      .handler = run_kernel_init,
      .render = render_kernel_init};
}

}  // namespace grite::kernels
