#include "grite/commands/run.h"

#include "grite/commands/command_line.h"
#include "grite/commands/context.h"
#include "grite/commands/envelope.h"
#include "grite/commands/page_options.h"
#include "grite/commands/refusal.h"
#include "grite/commands/reply.h"

namespace grite {
namespace {

/// The exception in flight as an Error, with a hint.
Error current_error() {
  constexpr const char* kExamine = "`grite doctor` checks this clone";
  try {
    throw;
  } catch (const Error& error) {
    if (!error.hint().empty()) return error;
    const bool has_details = error.details() != nullptr;
    return {error.exit(), error.what(),
            error.exit() == Exit::bad_input ? "`grite help COMMAND` has examples" : kExamine,
            has_details ? std::make_shared<Json>(*error.details()) : nullptr};
  } catch (const std::filesystem::filesystem_error& error) {
    return {Exit::environment, error.what(), "check that the path exists and that you may use it"};
  } catch (const std::exception& error) {
    return {Exit::failure, error.what(), kExamine};
  }
}

/// One command line, from its words to its last byte of output.
class Run {
 public:
  Run(const Invocation& invocation, Clones& clones)
      : invocation_(invocation), clones_(clones), line_(split_command_line(invocation.argv)) {}

  int to_end() {
    try {
      Call call = parse(line_);
      command_ = &call.command;
      Context& context = context_.emplace(invocation_, std::move(call.arguments), clones_);
      Reply reply = command_->handler(context);
      warnings_ = context.take_warnings();
      if (context.args().has("--quiet") && !line_.json && !reply.document) return reply.exit.value_or(0);
      reply.exit ? show_warnings() : show(context, reply);
      return reply.exit.value_or(0);
    } catch (const std::exception&) {
      const Error error = current_error();
      if (context_) std::ranges::move(context_->take_warnings(), std::back_inserter(warnings_));
      line_.json ? write_json(Channel::err, failure_envelope(error, warnings_)) : show_error(error);
      return static_cast<int>(error.exit());
    }
  }

 private:
  Output output_to(Channel channel) const {
    return Output([this, channel](std::string_view text) { invocation_.console.write(channel, text); });
  }

  void write_json(Channel channel, const Json& json) const {
    invocation_.console.write(channel, to_text(json) + "\n");
  }

  Page::Options page_options(Channel channel, const View* view = nullptr) const {
    Page::Options options = grite::page_options(invocation_, channel, clones_.world().now());
    if (view != nullptr) options.shorten = [view](const std::string& id) { return short_id(*view, id); };
    return options;
  }

  void write_page(Channel channel, const std::function<void(Page&)>& render) const {
    Output output = output_to(channel);
    Page page(output, page_options(channel));
    render(page);
    page.end_table();
    output.flush();
  }

  void show(Context& context, Reply& reply) {
    if (line_.json) reply.data["warnings"] = warnings_;
    Output output = output_to(Channel::out);
    // People see short ids, and only the view knows how short an id may be.
    if (reply.document || !reply.series.empty() || (!line_.json && context.has_caller())) {
      context.stream(output, [&](const View& view) { write_reply(reply, &view, output); });
    } else {
      write_reply(reply, nullptr, output);
    }
    output.flush();

    if (!line_.json) {
      show_warnings();
    } else if (reply.document && !warnings_.empty()) {
      Output aside = output_to(Channel::err);
      write_success({.data = reply.data}, nullptr, aside);
      aside.flush();
    }
  }

  void write_reply(const Reply& reply, const View* view, Output& output) const {
    if (reply.document) {
      reply.document(*view, output);
    } else if (line_.json) {
      write_success(reply, view, output);
    } else {
      Page page(output, page_options(Channel::out, view));
      for (const Series& series : reply.series) {
        series.rows(*view, [&](const Json& row) { command_->render_row(row, page); });
      }
      command_->render(reply.data, page);
      page.end_table();
    }
  }

  void show_warnings() const {
    if (warnings_.empty()) return;
    write_page(Channel::err, [&](Page& page) {
      for (const std::string& warning : warnings_) page.note({"warning", Style::warning}, warning);
    });
  }

  void show_error(const Error& error) const {
    if (command_ != nullptr && command_->render_details != nullptr && error.details() != nullptr) {
      write_page(Channel::out, [&](Page& page) { command_->render_details(*error.details(), page); });
    }
    show_warnings();
    write_page(Channel::err, [&](Page& page) {
      page.note({"error", Style::bad}, error.what());
      page.hint(error.hint());
    });
  }

  const Invocation& invocation_;
  Clones& clones_;
  CommandLine line_;
  const Command* command_ = nullptr;
  std::optional<Context> context_;
  std::vector<std::string> warnings_;
};

}  // namespace

int run(const Invocation& invocation, Clones& clones) {
  try {
    return Run(invocation, clones).to_end();
  } catch (const std::exception&) {
    // Not even the error could be written.
    return static_cast<int>(Exit::failure);
  }
}

}  // namespace grite
