#include "kernels/commands/verify_commands.h"

#include <fmt/format.h>

#include <algorithm>

#include "grite/commands/reply.h"
#include "kernels/commands/options.h"
#include "kernels/commands/report.h"
#include "kernels/commands/request.h"
#include "kernels/ops/op.h"
#include "kernels/ops/strategies.h"
#include "kernels/oracle/sweep.h"

namespace grite::kernels {
namespace {

/// Judges the files of one command line. Any thread may call.
class Judge {
 public:
  explicit Judge(const Context& context)
      : options(verify_options_of(context)),
        context_(context),
        sources_(source_options_of(context)),
        oracle_(host_of(context)) {
    options.strategy = context.args().get("--strategy");
  }

  Json result_of(const std::string& name) {
    try {
      const KernelFile kernel =
          with_chosen_dtypes(context_, read_kernel_file(name, context_.cwd(), sources_));
      const auto test = context_.args().text("--case");
      const Verdict verdict = test ? oracle_.replay(kernel, *test, options) : oracle_.verify(kernel, options);
      Json result = encode_verdict(name, verdict,
                                   verdict.failure ? replay_command(context_, name, *verdict.failure) : "");
      if (!kernel.real_path.empty()) result["source"] = kernel.real_name;
      if (!test) result["seed"] = options.seed;
      if (!test) result["strategy"] = options.strategy.empty() ? kOwnStrategy : options.strategy;
      return result;
    } catch (const Error& error) {
      throw Error(error.exit(), quoted_safely(error.what()), error.hint());
    }
  }

  VerifyOptions options;

 private:
  const Context& context_;
  SourceOptions sources_;
  Oracle oracle_;
};

Reply judge_one(Context& context) {
  const std::string name = context.args().get("file");
  Json result = Judge(context).result_of(name);
  if (result.at("verdict") == "pass") return {.data = std::move(result)};
  const std::string hint = result.contains("replay")
                               ? "mend it, try the replay command, and then verify again"
                           : result.at("backend") == "python"
                               ? "the file must load, and define run(inputs)"
                               : "a kernel file holds device code only; -I and -D supply headers and macros";
  throw Error(Exit::check_failed, fmt::format("{} failed: {}", name, result.at("fault").get<std::string>()),
              hint, std::make_shared<Json>(result));
}

Reply summarize(const std::vector<Json>& results) {
  const auto is = [](const char* verdict) {
    return [=](const Json& result) { return result.at("verdict") == verdict; };
  };
  const auto failed = std::ranges::count_if(results, is("fail"));
  const auto errors = std::ranges::count_if(results, is("error"));
  Json data{{"verdict", "pass"},
            {"passed", std::ssize(results) - failed - errors},
            {"failed", failed},
            {"errors", errors},
            {"results", results}};
  if (failed + errors == 0) return {.data = std::move(data)};

  const Json& first = *std::ranges::find_if(results, is(failed > 0 ? "fail" : "error"));
  for (const char* field : {"verdict", "file", "fault", "case"}) {
    if (first.contains(field)) data[field] = first.at(field);
  }
  std::string message = fmt::format("{} of {} failed", failed, counted(std::ssize(results), "kernel"));
  if (errors > 0) message += fmt::format(", and {} got no verdict", errors);
  throw Error(failed > 0 ? Exit::check_failed : first.at("exit").get<Exit>(), message,
              "each result says what to mend", std::make_shared<Json>(std::move(data)));
}

Reply run_verify(Context& context) {
  const std::vector<std::string> names = kernel_names_of(context);
  if (names.size() == 1 && names == context.args().all("file")) return judge_one(context);
  Judge judge(context);
  const unsigned at_once = share_cores(names.size(), judge.options);
  std::vector<Json> results(names.size());
  sweep(names.size(), at_once, [&](std::size_t i) {
    try {
      results[i] = judge.result_of(names[i]);
    } catch (const Error& error) {
      results[i] = encode_refusal(names[i], error);
    }
    return true;
  });
  return summarize(results);
}

Json encode_op(const Op& op) {
  Json json{{"name", op.name}, {"dims", Json::array()}, {"tensors", Json::array()}};
  for (const Dim& dim : op.dims)
    json["dims"].push_back({{"name", dim.name}, {"least", dim.least}, {"most", dim.most}});
  for (const Tensor& tensor : op.tensors) {
    Json shape = Json::array();
    for (const Expression& extent : tensor.shape) shape.push_back(extent.text());
    json["tensors"].push_back({{"name", tensor.name},
                               {"output", tensor.is_output},
                               {"type", tensor.element ? cuda_type_of(*tensor.element) : "scalar_t"},
                               {"shape", shape}});
  }
  return json;
}

Reply list_ops(Context& context) {
  const Host host = host_of(context);
  const std::string only = verify_options_of(context).op;
  Json ops = Json::array();
  for (const std::string& name : only.empty() ? builtin_op_names() : std::vector{only}) {
    ops.push_back(encode_op(*load_op(name, context.cwd(), host)));
  }
  return {.data = {{"ops", ops}}};
}

void render_ops(const Json& data, Page& page) {
  for (const Json& op : data.at("ops")) {
    std::array<std::vector<std::string>, 2> sides;
    for (const Json& tensor : op.at("tensors")) {
      sides[tensor.at("output").get<bool>() ? 1 : 0].push_back(
          fmt::format("{}[{}]", tensor.at("name").get<std::string>(),
                      fmt::join(tensor.at("shape").get<std::vector<std::string>>(), ", ")));
    }
    std::vector<std::string> limits;
    for (const Json& dim : op.at("dims")) {
      limits.push_back(
          fmt::format("{} <= {}", dim.at("name").get<std::string>(), dim.at("most").get<std::int64_t>()));
    }
    page.row({{{op.at("name"), Style::bold}},
              {{fmt::format("{} -> {}", fmt::join(sides[0], ", "), fmt::join(sides[1], ", "))}},
              {{fmt::to_string(fmt::join(limits, ", ")), Style::dim}}});
  }
}

}  // namespace

std::vector<Command> verify_commands() {
  return {
      {.name = "kernel verify",
       .summary = "Decide whether CUDA kernels are right, on a GPU or without one",
       .description =
           "Runs each kernel on seeded shapes and values, holds each element to a derived error bound, and "
           "shrinks a failure to a small case. It needs no repository. docs/kernels.md explains the file's "
           "header.",
       .parameters = with_kernel_options(
           {{"file", Type::file, "FILE", "A .cu or .py file, or a folder of them", Occurs::at_least_once},
            {"--seed", Type::count, "N", "Picks the shapes and values (default: 1)"},
            {"--cases", Type::count, "N", "How many cases (default: 200 on a GPU, 100 on the CPU)"},
            {"--strategy", Type::choice, kStrategyChoice, "How cases are chosen (default: grite)"}}),
       .examples = {{"Judge one kernel", "grite kernel verify softmax.cu"},
                    {"A folder of them, with a header folder and a macro",
                     "grite kernel verify kernels -I include -D TILE=16"}},
       .returns =
           "`verdict`, `backend`, `cases`, `seed`, `strategy`, `unchecked`; for several files, `results`. On "
           "exit 7, `error.details` has these and `fault`, `case`, `message`, `element`, `pattern`, `replay`",
       .handler = run_verify,
       .render = render_verdicts,
       .render_details = render_verdicts},
      {.name = "kernel replay",
       .summary = "Run one case of a kernel again",
       .description = "The case's inputs are the same, byte for byte, on any machine.",
       .parameters =
           with_kernel_options({{"file", Type::file, "FILE", "A kernel file", Occurs::once},
                                {"--case", Type::word, "CASE", "The `case` of a failure", Occurs::once}}),
       .examples = {{"See whether a mend helped",
                     "grite kernel replay softmax.cu --case f32:B=1,S=1,H=33:normal:7"}},
       .returns = "as `kernel verify`",
       .handler = judge_one,
       .render = render_verdicts,
       .render_details = render_verdicts},
      {.name = "kernel ops",
       .summary = "List the ops that kernels are judged against",
       .description =
           "Shows the tensors and dims that a `launch:` line can use. docs/ops.md says how to add an op.",
       .parameters = {{"--op", Type::word, "NAME|FILE", "Only this op, which may be your own"}},
       .examples = {{"The built-in ops", "grite kernel ops"}},
       .returns = "`ops`",
       .handler = list_ops,
       .render = render_ops},
  };
}

}  // namespace grite::kernels
