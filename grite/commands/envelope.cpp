#include "grite/commands/envelope.h"

#include <fmt/format.h>

#include "grite/commands/reply.h"

namespace grite {
namespace {

std::string_view code_of(Exit exit) {
  switch (exit) {
    case Exit::bad_input:
      return "invalid_args";
    case Exit::not_found:
      return "not_found";
    case Exit::conflict:
      return "conflict";
    case Exit::environment:
      return "environment_error";
    case Exit::daemon:
      return "ipc_error";
    case Exit::check_failed:
      return "check_failed";
    case Exit::ok:
    case Exit::failure:
      break;
  }
  return "internal_error";
}

void write_series(const Series& series, const View& view, Output& output) {
  output.write(to_text(series.name) + ":[");
  std::string_view separator;
  series.rows(view, [&](const Json& row) {
    output.write(std::exchange(separator, ","));
    output.write(to_text(row));
  });
  output.write("]");
}

}  // namespace

std::string to_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void write_data(const Reply& reply, const View* view, Output& output) {
  std::string_view separator;
  output.write("{");
  for (const auto& [name, value] : reply.data.items()) {
    output.write(std::exchange(separator, ","));
    output.write(to_text(name) + ":");
    output.write(to_text(value));
  }
  for (const Series& series : reply.series) {
    output.write(std::exchange(separator, ","));
    write_series(series, *view, output);
  }
  output.write("}");
}

void write_success(const Reply& reply, const View* view, Output& output) {
  write_enveloped([&] { write_data(reply, view, output); }, output);
}

void write_enveloped(const std::function<void()>& write_object, Output& output) {
  output.write(fmt::format(R"({{"schema_version":{},"ok":true,"data":)", kSchemaVersion));
  write_object();
  output.write("}\n");
}

Json failure_envelope(const Error& error, const std::vector<std::string>& warnings) {
  Json details = error.details() != nullptr ? *error.details() : Json::object();
  if (!warnings.empty()) details["warnings"] = warnings;
  return {{"schema_version", kSchemaVersion},
          {"ok", false},
          {"error",
           {{"code", code_of(error.exit())},
            {"message", error.what()},
            {"hint", error.hint()},
            {"details", details}}}};
}

}  // namespace grite
