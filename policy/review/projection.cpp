#include "policy/review/projection.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "policy/argument_lookup.hpp"
#include "policy/review/quoting.hpp"
#include "policy/review/redaction.hpp"
#include "policy/text.hpp"

namespace autogate::policy {
namespace {

constexpr std::size_t longest_projected_name = 200;
constexpr std::size_t deepest_projection = 8;
constexpr std::size_t container_charge = 20;
constexpr std::size_t entry_charge = 24;

/// In characters, as encoded.
struct Bounds {
  std::size_t string = 2'000;
  std::size_t entries = 64;
  std::size_t left = 16'000;
  Controls controls = Controls::blanked;
  bool is_cut = false;

  void spend(std::size_t amount) { left -= std::min(left, amount); }
};

constexpr Bounds whole_text{
    .string = 16'000, .entries = 1'000, .left = 16'100, .controls = Controls::spelt_out};
constexpr std::size_t edit_preview = 300;

/// `text` with a marker for each long run of white space that would push what follows it past
/// `limit`. Empty if there is none.
std::optional<std::string> without_padding(std::string_view text, std::size_t limit) {
  constexpr std::size_t longest_run = 80;
  const auto is_space = [](char byte) { return static_cast<unsigned char>(byte) <= ' '; };
  std::optional<std::string> squeezed;
  std::size_t copied = 0;
  // A long run covers one of every `longest_run` bytes.
  for (std::size_t at = 0, removed = 0; at < text.size() && at - removed < limit;
       at += longest_run) {
    if (!is_space(text[at])) continue;
    std::size_t start = at;
    while (start > copied && is_space(text[start - 1])) --start;
    while (at < text.size() && is_space(text[at])) ++at;
    if (at - start <= longest_run) continue;
    if (!squeezed) squeezed.emplace();
    const char parting =
        text.substr(start, at - start).find('\n') == std::string_view::npos ? ' ' : '\n';
    squeezed->append(text.substr(copied, start - copied))
        .append(cut_marker(at - start, "blanks")) += parting;
    removed += at - start;
    copied = at;
  }
  if (squeezed) squeezed->append(text.substr(copied));
  return squeezed;
}

class BoundedWriter {
 public:
  BoundedWriter(std::string& out, Bounds& bounds) : out_(out), bounds_(bounds) {}

  void member(const boost::json::key_value_pair& member, std::size_t depth) {
    bounds_.spend(entry_charge);
    // A key is shown even when nothing is left for its value.
    text(member.key(), std::clamp<std::size_t>(bounds_.left, entry_charge, Bounds().string));
    out_ += ':';
    value(member.value(), depth + 1);
  }

  void value(const boost::json::value& value, std::size_t depth) {
    if (const auto* string = value.if_string()) {
      text(*string, std::min(bounds_.string, bounds_.left));
    } else if (!value.is_structured()) {
      literal(value.is_int64() ? std::to_string(value.get_int64()) : print_json(value));
    } else if (depth >= deepest_projection) {
      literal(R"("[truncated: nested too deep]")");
      bounds_.is_cut = true;
    } else if (const auto* object = value.if_object()) {
      container('{', *object, '}', [&](const auto& one) { member(one, depth); });
    } else {
      container('[', value.get_array(), ']', [&](const auto& one) {
        bounds_.spend(entry_charge);
        this->value(one, depth + 1);
      });
    }
  }

  [[nodiscard]] bool has_room(std::size_t written) const {
    return written < bounds_.entries && bounds_.left > entry_charge;
  }

  void mark_left_out(std::size_t entries, bool of_object) {
    if (of_object) out_ += R"("…":)";
    literal('"' + cut_marker(entries, "entries") + '"');
    bounds_.is_cut = true;
  }

 private:
  void container(char open, const auto& entries, char close, auto write_entry) {
    bounds_.spend(container_charge);
    out_ += open;
    std::size_t written = 0;
    for (const auto& entry : entries) {
      if (written > 0) out_ += ',';
      if (!has_room(written)) {
        mark_left_out(entries.size() - written, open == '{');
        break;
      }
      write_entry(entry);
      ++written;
    }
    out_ += close;
  }

  void text(std::string_view text, std::size_t limit) {
    const bool is_long = text.size() > limit && first_characters(text, limit) != text;
    const std::optional<std::string> squeezed =
        is_long ? without_padding(text, limit) : std::nullopt;
    const Quoted quoted = append_quoted(out_, squeezed ? *squeezed : text, limit, bounds_.controls);
    bounds_.spend(quoted.characters);
    if (quoted.is_cut || squeezed) bounds_.is_cut = true;
  }

  void literal(std::string_view json) {
    out_ += json;
    bounds_.spend(json.size());
  }

  std::string& out_;
  Bounds& bounds_;
};

class ArgumentsWriter {
 public:
  ArgumentsWriter(const Tool& tool, const boost::json::object& arguments, std::string& out)
      : tool_(tool), arguments_(arguments), out_(out) {}

  /// What the profile names comes first, so that no other argument can crowd it out.
  void write(Purpose purpose) {
    const ToolProfile& profile = tool_.profile;
    for (const std::string* name : {&profile.command, &profile.statement, &profile.prompt}) {
      write_named(*name, text_);
    }
    write_named(profile.cwd, others_);
    write_named(profile.url, others_);
    for (const std::string& name : profile.paths) write_named(name, others_);

    if (profile.kind == Kind::write && purpose == Purpose::review) {
      others_.string = whole_text.string;
    } else if (profile.kind == Kind::write && profile.operation == Operation::edit) {
      others_.string = edit_preview;
    }
    write_rest();
  }

  [[nodiscard]] bool text_is_cut() const { return text_.is_cut; }
  [[nodiscard]] bool is_cut() const { return text_.is_cut || others_.is_cut; }

 private:
  void write_named(std::string_view name, Bounds& bounds) {
    if (name.empty()) return;
    std::vector<const boost::json::value*> values = values_of(arguments_, name);
    if (const std::size_t dot = name.find('.'); dot != std::string_view::npos) {
      std::ranges::copy(values_of(arguments_, name.substr(0, dot)), std::back_inserter(values));
    }
    if (values.size() > bounds.entries) {
      bounds.is_cut = true;
      return;
    }
    for (const auto& member : arguments_) {
      if (std::ranges::count(values, &member.value()) == 0 || is_written(member)) continue;
      write_member(member, bounds);
      named_.push_back(&member);
    }
  }

  void write_rest() {
    std::size_t left_out = 0;
    for (const auto& member : arguments_) {
      if (is_written(member) || is_commentary(member.key())) continue;
      if (BoundedWriter(out_, others_).has_room(written_)) {
        write_member(member, others_);
      } else {
        ++left_out;
      }
    }
    if (left_out == 0) return;
    if (written_ > 0) out_ += ',';
    BoundedWriter(out_, others_).mark_left_out(left_out, true);
  }

  void write_member(const boost::json::key_value_pair& member, Bounds& bounds) {
    if (written_++ > 0) out_ += ',';
    BoundedWriter(out_, bounds).member(member, 0);
  }

  [[nodiscard]] bool is_written(const boost::json::key_value_pair& member) const {
    return std::ranges::find(named_, &member) != named_.end();
  }

  /// The agent's own account of a call does nothing but plead for it.
  [[nodiscard]] bool is_commentary(std::string_view key) const {
    if (tool_.profile.kind == Kind::fetch) return tool_.server.empty() && key == "prompt";
    return tool_.profile.kind == Kind::shell &&
           (key == "description" || key == "justification" || key == "explanation");
  }

  const Tool& tool_;
  const boost::json::object& arguments_;
  std::string& out_;
  Bounds text_ = whole_text;
  Bounds others_{.left = Bounds().left - container_charge};
  std::vector<const boost::json::key_value_pair*> named_;
  std::size_t written_ = 0;
};

void append_annotations(std::string& out, const Annotations& annotations) {
  const std::size_t before = out.size();
  const auto add = [&](std::string_view name, std::optional<bool> hint) {
    if (!hint) return;
    out.append(out.size() == before ? R"(,"annotations":{")" : ",\"").append(name);
    out.append(*hint ? "\":true" : "\":false");
  };
  add("readOnlyHint", annotations.read_only);
  add("destructiveHint", annotations.destructive);
  add("idempotentHint", annotations.idempotent);
  add("openWorldHint", annotations.open_world);
  if (out.size() > before) out += '}';
}

}  // namespace

Projection project(const Call& call, Purpose purpose) {
  const Tool& tool = *call.tool;
  const std::optional<boost::json::object> redacted = without_secrets(call.arguments);
  Projection projection{.carries_secret = redacted.has_value()};
  std::string& out = projection.json;
  out.reserve(160 + std::min<std::size_t>(call.arguments.text().size(), 4096));

  bool name_is_cut = false;
  out += '{';
  if (!tool.server.empty()) {
    name_is_cut = append_quoted(out += R"("server":)", tool.server, longest_projected_name).is_cut;
    out += ',';
  }
  name_is_cut |= append_quoted(out += R"("tool":)", tool.name, longest_projected_name).is_cut;
  if (tool.profile.kind != Kind::opaque) {
    out.append(R"(,"kind":")").append(name_of(tool.profile.kind)) += '"';
  }
  append_annotations(out, tool.annotations);

  out += R"(,"arguments":{)";
  ArgumentsWriter writer(tool, redacted ? *redacted : call.arguments.tree(), out);
  writer.write(purpose);
  out += '}';
  if (writer.is_cut()) out += R"(,"arguments_truncated":true)";
  if (name_is_cut) out += R"(,"name_truncated":true)";
  out += '}';
  projection.text_cut = writer.text_is_cut();
  return projection;
}

}  // namespace autogate::policy
