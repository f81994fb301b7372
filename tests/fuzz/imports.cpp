#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "grite/base/error.h"
#include "grite/event/hash.h"
#include "grite/import/decoding.h"
#include "grite/import/first_import.h"
#include "grite/import/format.h"
#include "grite/import/plain_record.h"
#include "grite/import/record_secrets.h"
#include "grite/import/rust_chunk.h"
#include "grite/import/rust_export.h"
#include "grite/import/rust_fold.h"
#include "tests/fuzz/targets.h"

namespace grite::fuzz {
namespace {

/// The letters of beads, GitHub, CSV, Markdown, the Rust grite's export, its chunk, and any format.
constexpr std::string_view kFormatLetters = "bgcmrka";
constexpr auto kFormatNames =
    std::to_array<std::string_view>({"beads", "github", "csv", "markdown", kRustGrite, kRustGrite, ""});
constexpr auto kDateOrders = std::to_array<std::string_view>({"dmy", "mdy", "", "ymd"});

/// No fuzzer guesses a hash, so an event gets the id that its content calls for.
SortedJson with_true_id(SortedJson event) {
  if (!event.is_array() || event.size() < 2) return event;
  SortedJson hashed = event;
  hashed.erase(hashed.size() - 1);
  hashed[0] = 1;
  std::string bytes;
  SortedJson::to_cbor(hashed, bytes);
  const EventId id = hash_of<EventId>(bytes);
  event[0] = SortedJson::binary({id.bytes.begin(), id.bytes.end()});
  return event;
}

std::vector<Record> records_in_chunk(std::string_view bytes, Remarks& remarks) {
  std::vector<RustEvent> found;
  for (const SortedJson& item : decode_rust_chunk(bytes)) {
    try {
      found.push_back(rust_event_in_chunk(with_true_id(item)));
    } catch (const Error& error) {
      remarks.invalid(1, error.what());
    }
  }
  return fold_rust_events(std::move(found), remarks, [&](std::int64_t line, std::string cause) {
    remarks.invalid(line, std::move(cause));
  });
}

void check_record(const Record& record, const Format& format) {
  const std::array records{&record};
  const FirstImport first = sign_first_imports(records).front();
  require(first.fault.empty(), "a record that was read can be signed: " + first.fault);
  for (const Event& event : first.events) decode_trusted(event.line);
  require(format.restore(record.origin).title == record.title,
          "a second import finds the first one's record");
}

}  // namespace

void imports(std::string_view input) {
  if (input.size() < 2) return;
  const std::size_t choice = std::min(kFormatLetters.find(input[0]), kFormatLetters.size() - 1);
  const auto flags = static_cast<unsigned char>(input[1]);
  const ImportOptions options{.file_name = "backlog",
                              .format = std::string(kFormatNames[choice]),
                              .skip_invalid = (flags & 8U) != 0,
                              .date_order = std::string(kDateOrders[flags % kDateOrders.size()])};
  input.remove_prefix(2);
  Remarks remarks(options);
  const Format* format = &kRustFormat;
  std::vector<Record> records;
  try {
    if (kFormatLetters[choice] == 'k') {
      records = records_in_chunk(input, remarks);
    } else {
      const std::string text = decode_text(input, remarks);
      format = &choose_format(options, text);
      records = format->read(text, remarks);
    }
    if (format->plain) {
      records = settle_plain(std::move(records), remarks);
      for (Record& record : records) seal_plain(record);
    }
    drop_records_with_secrets(records, remarks);
  } catch (const Error& error) {
    require(error.exit() == Exit::bad_input, "a bad file is bad input");
    return;
  }
  ImportReport report;
  remarks.report_to(report);
  // Only the last, since signatures take most of the time.
  if (!records.empty()) check_record(records.back(), *format);
}

}  // namespace grite::fuzz
