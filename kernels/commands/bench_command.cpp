#include "kernels/commands/bench_command.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "grite/commands/reply.h"
#include "grite/os/file.h"
#include "kernels/commands/bench_report.h"
#include "kernels/commands/options.h"
#include "kernels/commands/report.h"
#include "kernels/commands/request.h"
#include "kernels/format/python_file.h"
#include "kernels/oracle/sweep.h"
#include "kernels/timing/asked_shape.h"

namespace grite::kernels {
namespace {

constexpr std::array kTimedDtypes{Element::f32, Element::f16, Element::bf16};

/// A file of the command line, on its way to a time.
struct Contender {
  std::string name;
  KernelFile kernel;
  std::shared_ptr<const Op> op;
  Shape shape;
  /// Its failed verdict, or why it has none. Null while it may be timed.
  Json refusal;

  bool is_due() const { return refusal.is_null(); }
  bool runs_in(Element dtype) const { return std::ranges::count(kernel.dtypes, dtype) > 0; }
  bool meets(const Contender& other) const {
    return op->name == other.op->name && op->digest == other.op->digest && shape == other.shape;
  }
};

/// One `kernel bench` command line.
class BenchRun {
 public:
  /// Reads the files, which takes no GPU. Throws if that leaves nothing to time.
  explicit BenchRun(const Context& context)
      : context_(context), host_(host_of(context)), options_(verify_options_of(context)) {
    if (const auto text = context.args().text("--shape")) asked_ = parse_asked_shape(*text);
    const SourceOptions sources = source_options_of(context);
    std::optional<Error> first_error;
    for (const std::string& name : kernel_names_of(context)) {
      Contender& contender = contenders_.emplace_back(Contender{name});
      try {
        read(contender, sources);
      } catch (const Error& error) {
        contender.refusal = encode_refusal(name, error);
        if (!first_error) first_error.emplace(error.exit(), quoted_safely(error.what()), error.hint());
      }
    }
    if (first_error && std::ranges::none_of(contenders_, &Contender::is_due)) throw Error(*first_error);
    check_asked_dims();
  }

  const Host& host() const { return host_; }

  /// A race or a lost tail does not show at a large, round shape, so the oracle comes first.
  void verify() {
    VerifyOptions options = options_;
    const unsigned at_once = share_cores(contenders_.size(), options);
    Oracle oracle(host_);
    sweep(contenders_.size(), at_once, [&](std::size_t i) {
      Contender& contender = contenders_[i];
      if (!contender.is_due()) return true;
      try {
        const Verdict verdict = oracle.verify(contender.kernel, options);
        if (const auto& failure = verdict.failure) {
          contender.refusal =
              encode_verdict(contender.name, verdict, replay_command(context_, contender.name, *failure));
        }
      } catch (const Error& error) {
        contender.refusal = encode_refusal(contender.name, error);
      }
      return true;
    });
  }

  /// Kernels of one op and shape are timed together, in each dtype.
  Json time(Bench& bench) const {
    Json timings = Json::array();
    std::vector<const Contender*> waiting;
    for (const Contender& contender : contenders_) {
      if (contender.is_due()) waiting.push_back(&contender);
    }
    sweep(waiting.size() * kTimedDtypes.size(), core_count(), [&](std::size_t i) {
      const Contender& contender = *waiting[i / kTimedDtypes.size()];
      if (const Element dtype = kTimedDtypes[i % kTimedDtypes.size()]; contender.runs_in(dtype))
        bench.compile_ahead(Harness(contender.kernel, contender.op), dtype);
      return true;
    });
    while (!waiting.empty()) {
      const Contender& first = *waiting.front();
      const auto rest = std::stable_partition(waiting.begin(), waiting.end(),
                                              [&](auto* each) { return each->meets(first); });
      for (const Element dtype : kTimedDtypes) time_group(bench, {waiting.begin(), rest}, dtype, timings);
      waiting.erase(waiting.begin(), rest);
    }
    return timings;
  }

  Json refusals() const {
    Json refusals = Json::array();
    for (const Contender& contender : contenders_) {
      if (!contender.is_due()) refusals.push_back(contender.refusal);
    }
    return refusals;
  }

 private:
  void read(Contender& contender, const SourceOptions& sources) const {
    if (contender.name.ends_with(".py") || is_corpus_folder(context_.cwd() / contender.name)) {
      throw Error(Exit::bad_input,
                  fmt::format("{} is a Python kernel, and only CUDA kernels can be timed", contender.name),
                  "`grite kernel verify` judges it; time it with its framework's own tools");
    }
    contender.kernel =
        with_chosen_dtypes(context_, read_kernel_file(contender.name, context_.cwd(), sources));
    const KernelFile& kernel = contender.kernel;
    if (options_.op.empty() && kernel.op.empty()) {
      throw Error(Exit::bad_input, fmt::format("{} names no op", contender.name),
                  "add a line such as `// op: softmax`, or pass --op");
    }
    contender.op = load_op(options_.op.empty() ? kernel.op : options_.op, kernel.path.parent_path(), host_);
    const Harness harness(kernel, contender.op);
    contender.shape = shape_to_time(harness, asked_);
    // A launch that CUDA would not take at this shape is the request's fault, not a wrong result.
    for (const Element dtype : kernel.dtypes) harness.geometry({dtype, contender.shape});
  }

  void check_asked_dims() const {
    for (const auto& asked : asked_) {
      const auto has_dim = [&](const Contender& contender) {
        return contender.op && std::ranges::count(contender.op->dims, asked.first, &Dim::name) > 0;
      };
      if (std::ranges::any_of(contenders_, has_dim)) continue;
      throw Error(Exit::bad_input,
                  fmt::format("--shape names {}, which is no dim of these kernels", asked.first),
                  "`grite kernel ops` lists the dims");
    }
  }

  void time_group(Bench& bench, std::span<const Contender* const> group, Element dtype, Json& timings) const {
    std::vector<const KernelFile*> kernels;
    std::vector<std::string> names;
    for (const Contender* contender : group) {
      if (!contender->runs_in(dtype)) continue;
      kernels.push_back(&contender->kernel);
      names.push_back(contender->name);
    }
    if (kernels.empty()) return;
    const Timetable measured = bench.measure(kernels, {.op = options_.op,
                                                       .dtype = dtype,
                                                       .sizes = group.front()->shape,
                                                       .seed = options_.seed,
                                                       .first_is_baseline = false});
    for (Json& timing : encode_timings(measured, names)) timings.push_back(std::move(timing));
  }

  const Context& context_;
  Host host_;
  VerifyOptions options_;
  AskedShape asked_;
  std::vector<Contender> contenders_;
};

Reply conclude_bench(Json data) {
  std::set<std::string> wrong;
  for (const char* list : {"timings", "refused"}) {
    for (const Json& entry : data.at(list)) {
      if (entry.at("verdict") == "fail") wrong.insert(entry.at("file").get<std::string>());
    }
  }
  if (wrong.empty() && data.at("refused").empty()) return {.data = std::move(data)};
  const Exit exit = wrong.empty() ? data.at("refused").front().at("exit").get<Exit>() : Exit::check_failed;
  const std::string message =
      wrong.empty()
          ? fmt::format("{} could not be timed", counted(std::ssize(data.at("refused")), "file"))
          : fmt::format("{} failed, and what fails gets no time", counted(std::ssize(wrong), "kernel"));
  throw Error(exit, message, "each result says what to mend", std::make_shared<Json>(std::move(data)));
}

Reply run_bench(Context& context) {
  BenchRun run(context);
  Bench bench(run.host());
  const std::filesystem::path out = context.args().get("--out");
  // Before the run, so that a bad name does not cost one.
  if (!out.empty()) make_directories(context.cwd() / out);
  const bool verifies = !context.args().has("--no-verify");
  if (verifies) run.verify();
  const Json timings = run.time(bench);
  Json data{{"device", timings.empty() ? Json() : timings.front().at("device")},
            {"verified", verifies},
            {"timings", timings},
            {"refused", run.refusals()},
            {"files", Json::array()}};
  const auto write = [&](const char* name, const std::string& text) {
    replace_file(context.cwd() / out / name, text);
    data["files"].push_back((out / name).string());
  };
  if (!out.empty()) {
    write("bench.csv", timings_csv(timings));
    write("bench.svg", timings_svg(timings));
  }
  return conclude_bench(std::move(data));
}

}  // namespace

Command bench_command() {
  return {
      .name = "kernel bench",
      .summary = "Time CUDA kernels on the GPU, as a share of its measured peak",
      .description =
          "Verifies each kernel, then times those of one op in turns by CUDA events, after a warm-up and "
          "with a flushed L2 cache. A wrong kernel gets no time. It needs a GPU and no repository. "
          "docs/kernel-speed.md has the method.",
      .parameters = {{"file", Type::file, "FILE", "A kernel file, or a folder of .cu files",
                      Occurs::at_least_once},
                     {"--shape", Type::word, "SIZES",
                      "Such as B=1,S=8192,H=4096; other dims keep sizes that fill a card"},
                     kDtypeOption,
                     kOpOption,
                     kIncludeOption,
                     kDefineOption,
                     {"--seed", Type::count, "N", "Picks the values, and the verdict's cases (default: 1)"},
                     {"--no-verify", Type::flag, "", "Check the results only at the timed shape"},
                     {"--out", Type::file, "DIR", "Write bench.csv and bench.svg into this folder"}},
      .examples = {{"Is the new one quicker?", "grite kernel bench old/softmax.cu softmax.cu"},
                   {"A folder at one shape, with a table and a chart",
                    "grite kernel bench kernels --shape B=1,S=8192,H=4096 --dtype f16 --out speed"}},
      .returns =
          "`device`, `verified`, `timings` (each with `file`, `op`, `dtype`, `shape`, `verdict`, "
          "`microseconds`, `gb_per_s`, `gflop_per_s`, `share`, `speedup`), `refused` (as the `results` of "
          "`kernel verify`), `files`; in `error.details` on exit 7",
      .handler = run_bench,
      .render = render_bench,
      .render_details = render_bench};
}

}  // namespace grite::kernels
