#include "miner/commands/sources.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "grite/base/parallel.h"
#include "grite/base/text.h"
#include "grite/commands/files.h"
#include "grite/event/redaction.h"
#include "grite/import/decoding.h"
#include "grite/os/file.h"
#include "miner/commands/export_splitter.h"
#include "miner/trace/builder.h"

namespace grite::miner {
namespace {

constexpr std::size_t kBatchBytes = std::size_t{4} << 20;
constexpr std::size_t kEncodingProbe = 4;

struct NotJson {};
struct Unsigned {};
using Judgement = std::variant<NotJson, Unsigned, Malformed, Event>;

std::string as_utf8(std::string_view bytes, const std::string& name) {
  const ImportOptions options{.file_name = name};
  Remarks remarks(options);
  return decode_text(bytes, remarks);
}

/// Nothing vouches for it yet.
std::variant<Event, Malformed> decode_stand_in(const std::string& line) {
  try {
    Event event = decode_trusted(line);
    if (event.redacted && Json::accept(event.json())) return event;
  } catch (const Error&) {
    // The error speaks of a damaged view.
  }
  return Malformed{"its `stand_in` is no redacted event"};
}

/// The signed line is the truth. The members beside it are what a person sees, so they must say the same.
Judgement judge(const std::string& text) {
  using Unordered = nlohmann::json;
  const auto shown = Unordered::parse(is_utf8(text) ? text : as_utf8(text, ""), nullptr, false);
  if (!shown.is_object()) return NotJson{};
  const bool is_signed = shown.contains("signed");
  const auto line = shown.find(is_signed ? "signed" : "stand_in");
  if (line == shown.end() || !line->is_string()) return Unsigned{};
  const auto& written = line->get_ref<const std::string&>();
  auto decoded = is_signed ? decode(written) : decode_stand_in(written);
  if (auto* fault = std::get_if<Malformed>(&decoded)) return std::move(*fault);
  auto& event = std::get<Event>(decoded);
  const Unordered truth(encode(event));
  for (const auto& [name, value] : truth.items()) {
    if (shown.contains(name) && shown.at(name) != value)
      return Malformed{fmt::format("its `{}` is not what was signed", name)};
  }
  return std::move(event);
}

/// Verifies the records of an export a batch at a time, and keeps only their trace.
class ExportReader {
 public:
  ExportReader(const std::string& name, std::vector<Rejection>& rejected)
      : name_(name),
        rejected_(rejected),
        splitter_(name, [this](ExportRecord record) { take(std::move(record)); }) {}

  void feed(std::string_view piece) {
    if (streaming_) return splitter_.feed(piece);
    held_ += piece;
    // UTF-16 and UTF-32 have a zero byte near the start, and are converted as a whole.
    streaming_ = held_.size() >= kEncodingProbe && held_.find('\0') >= kEncodingProbe;
    if (streaming_) splitter_.feed(std::exchange(held_, {}));
    if (held_.size() > kImportLimit)
      splitter_.refuse(1, fmt::format("a file of over {} MiB must be UTF-8", kImportLimit >> 20U));
  }

  Trace finish() {
    splitter_.feed(as_utf8(held_, name_));
    verify_batch();
    splitter_.finish();
    admit_stand_ins();
    return builder_.finish();
  }

  std::uint64_t count() const { return count_; }

 private:
  void take(ExportRecord record) {
    batch_bytes_ += record.text.size();
    batch_.push_back(std::move(record));
    if (batch_bytes_ >= kBatchBytes) verify_batch();
  }

  void admit(std::int64_t line, Event event) {
    if (event.redacted) {
      stand_ins_.emplace_back(line, std::move(event));
      return;
    }
    redactions_.note(event);
    builder_.add(event);
  }

  /// A stand-in has no signature, so it counts only if a signed redact accounts for it.
  void admit_stand_ins() {
    for (auto& [line, event] : stand_ins_) {
      if (!redactions_.covers(event)) {
        rejected_.push_back({line, "it is not signed, and no signed redact names it"});
      } else if (redactions_.hide(event)) {
        rejected_.push_back({line, "it is not signed, and has text that a redact hides"});
      } else {
        builder_.add(event);
      }
    }
    std::ranges::stable_sort(rejected_, {}, &Rejection::line);
  }

  void verify_batch() {
    std::vector<Judgement> judged(batch_.size());
    parallel_for(batch_.size(), [&](std::size_t i) { judged[i] = judge(batch_[i].text); });
    const auto is_unsigned = [](const Judgement& each) { return std::holds_alternative<Unsigned>(each); };
    if (count_ == 0 && !judged.empty() && std::ranges::all_of(judged, is_unsigned)) {
      throw Error(Exit::bad_input, fmt::format("{} has no signed events, so it cannot be verified", name_),
                  "`grite log` leaves the signatures out; use `grite export --format jsonl --out FILE`");
    }
    for (std::size_t i = 0; i < judged.size(); ++i) {
      const std::int64_t line = batch_[i].line;
      if (std::holds_alternative<NotJson>(judged[i])) splitter_.refuse(line, "this is not valid JSON");
      if (is_unsigned(judged[i])) rejected_.push_back({line, "it has no `signed` member"});
      if (const auto* fault = std::get_if<Malformed>(&judged[i])) rejected_.push_back({line, fault->reason});
      if (auto* event = std::get_if<Event>(&judged[i])) admit(line, std::move(*event));
    }
    count_ += batch_.size();
    batch_.clear();
    batch_bytes_ = 0;
  }

  std::string name_;
  std::vector<Rejection>& rejected_;
  ExportSplitter splitter_;
  TraceBuilder builder_;
  Redactions redactions_;
  std::vector<std::pair<std::int64_t, Event>> stand_ins_;
  bool streaming_ = false;
  std::string held_;
  std::vector<ExportRecord> batch_;
  std::size_t batch_bytes_ = 0;
  std::uint64_t count_ = 0;
};

}  // namespace

Trace trace_repository(Context& context, ProgressBar& progress) {
  TraceBuilder builder;
  context.engine().read([&](const View& view) {
    const std::int64_t total = view.event_count();
    std::int64_t done = 0;
    view.each_arrival(0, total, [&](const Event& event) {
      builder.add(event);
      progress.show("Reading events", ++done, total);
    });
  });
  return builder.finish();
}

Trace trace_export(const Context& context, const std::string& name, ProgressBar& progress,
                   std::vector<Rejection>& rejected) {
  ExportReader reader(name == "-" ? "standard input" : name, rejected);
  const std::int64_t size = name == "-" ? 0 : stamp_file(context.cwd() / name).size;
  std::uint64_t done = 0;
  stream_argument_file(context, name, [&](std::string_view piece) {
    reader.feed(piece);
    done += piece.size();
    progress.show("Verifying events", size > 0 ? done : reader.count(), size);
  });
  return reader.finish();
}

}  // namespace grite::miner
