#include "miner/board/routes.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "grite/base/error.h"
#include "grite/commands/display.h"
#include "grite/commands/envelope.h"
#include "miner/board/snapshot.h"
#include "miner/report/html.h"

namespace grite::board {
namespace {

constexpr std::string_view kBoardScript =
#include "board_js.inc"
    ;
constexpr std::string_view kBoardStyle =
#include "board_css.inc"
    ;
constexpr std::string_view kBoardBody =
#include "board_html.inc"
    ;

constexpr std::string_view kBoardPage = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>grite board</title>
<link rel="icon" href="data:,">
<style>{}</style>
{}<script type="module">{}</script>
</html>
)";

constexpr std::size_t kUsualRows = 50;
constexpr std::size_t kMostRows = 1000;

HttpResponse page_response() {
  return {.body = fmt::format(kBoardPage, kBoardStyle, kBoardBody, kBoardScript),
          .type = "text/html; charset=utf-8",
          .policy = miner::content_policy(kBoardScript, kBoardStyle) + "; connect-src 'self'; img-src data:"};
}

std::string printable_lines(std::string_view text) {
  std::string lines;
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    lines += printable(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  return lines + printable(text);
}

/// So that no text can reorder what stands beside it.
void drop_controls(Json& json) {
  if (json.is_string()) {
    auto& text = json.get_ref<std::string&>();
    if (!std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) text = printable_lines(text);
  } else if (json.is_structured()) {
    for (Json& member : json) drop_controls(member);
  }
}

HttpResponse json_response(Json json) {
  drop_controls(json);
  return {.body = to_text(json), .type = "application/json"};
}

std::size_t rows_wanted(const std::string& text) {
  std::size_t rows = kUsualRows;
  const char* end = text.data() + text.size();
  const auto [stop, fault] = std::from_chars(text.data(), end, rows);
  if (!text.empty() && (fault != std::errc() || stop != end || rows > kMostRows))
    throw Error(Exit::bad_input, fmt::format("limit must be a number from 0 to {}", kMostRows));
  return rows;
}

Json board_json(const Routes& routes, const Target& target) {
  const Sieve sieve(target.get("text"), target.get("label"));
  const std::size_t limit = rows_wanted(target.get("limit"));
  // The beat is taken first, so that a change during the read brings another.
  const Pulse::Beat beat = routes.pulse.last();
  const Encoder encoder = routes.encoder();
  Json board;
  routes.engine.read([&](const View& view) { board = encode_board(view, encoder, sieve, limit); });
  board.update({{"beat", beat.number}, {"trouble", beat.trouble}, {"source", routes.source}});
  return board;
}

Json details_json(const Routes& routes, const Target& target) {
  const Encoder encoder = routes.encoder();
  Json details;
  routes.engine.read([&](const View& view) { details = encode_details(view, encoder, target.get("id")); });
  return details;
}

std::optional<HttpResponse> route(const Routes& routes, const HttpRequest& request) {
  const Target target(request.target);
  if (target.path == "/") return page_response();
  if (target.path == "/board") return json_response(board_json(routes, target));
  if (target.path == "/task") return json_response(details_json(routes, target));
  if (target.path != "/beat") throw Error(Exit::not_found, "there is no such page");
  const std::int64_t beat = routes.pulse.last().number;
  if (request.may_wait && target.get("after") == std::to_string(beat)) return std::nullopt;
  return json_response({{"beat", beat}});
}

}  // namespace

std::optional<HttpResponse> Routes::operator()(const HttpRequest& request) const {
  if (auto refusal = turn_away(request, token)) return refusal;
  try {
    return route(*this, request);
  } catch (const Error& error) {
    const unsigned status = error.exit() == Exit::not_found   ? 404
                            : error.exit() == Exit::bad_input ? 400
                                                              : 500;
    return HttpResponse{status, printable(error.what()) + '\n'};
  } catch (const std::exception& error) {
    return HttpResponse{500, printable(error.what()) + '\n'};
  }
}

}  // namespace grite::board
