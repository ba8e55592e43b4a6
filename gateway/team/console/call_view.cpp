#include "gateway/team/console/call_view.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "gateway/store/json_lines.hpp"
#include "mcp/json.hpp"
#include "policy/text.hpp"

namespace autogate::team {
namespace {

using LineType = policy::DiffLine::Type;

/// The names that editing tools give the text before and after.
constexpr std::array<std::pair<std::string_view, std::string_view>, 5> edit_pairs{{
    {"old_string", "new_string"},
    {"oldText", "newText"},
    {"oldString", "newString"},
    {"old_str", "new_str"},
    {"old_text", "new_text"},
}};
constexpr std::array<std::string_view, 11> telling_arguments{
    "command", "cmd",   "statement", "sql",   "file_path", "filePath",
    "path",    "paths", "url",       "query", "prompt"};
constexpr std::size_t longest_gist = 300;
constexpr std::size_t longest_argument_name = 200;
constexpr std::size_t most_blank_lines = 3;

mcp::Json json_or_text(std::string_view text) {
  mcp::Result<mcp::Json> parsed = mcp::Json::parse(std::string(text));
  return parsed ? std::move(*parsed) : mcp::Json::string(text);
}

std::string text_of_value(const mcp::Json& value) {
  std::optional<std::string> text = value.as_string();
  return text && !text->empty() ? std::move(*text) : std::string(value.text());
}

std::string printable_line(std::string_view line) {
  std::string shown;
  for (const char letter : policy::printable_lines(line)) {
    letter == '\t' ? shown.append(4, ' ') : shown.append(1, letter);
  }
  return shown;
}

/// A run of blank lines could push the rest out of sight.
std::vector<policy::DiffLine> plain_lines(std::string_view text) {
  std::vector<policy::DiffLine> lines;
  std::size_t blank = 0;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    blank = line.find_first_not_of(" \t") == std::string_view::npos ? blank + 1 : 0;
    if (blank <= most_blank_lines) lines.push_back({.text = printable_line(line)});
    if (blank == most_blank_lines + 1) lines.push_back({.type = LineType::gap});
  }
  return lines;
}

/// Takes the two sides of an edit out of `members`.
std::optional<std::vector<policy::DiffLine>> take_edit(mcp::Object& members) {
  for (const auto& [old_name, new_name] : edit_pairs) {
    const std::optional<std::string> before = members.string_at(old_name);
    const std::optional<std::string> after = members.string_at(new_name);
    if (!before || !after) continue;
    std::vector<policy::DiffLine> lines = policy::diff_lines(*before, *after);
    if (lines.empty()) continue;
    for (policy::DiffLine& line : lines) line.text = printable_line(line.text);
    members.take(old_name);
    members.take(new_name);
    return lines;
  }
  return std::nullopt;
}

bool lists_objects(const std::vector<mcp::Json>& elements) {
  const auto has_members = [](const mcp::Json& element) { return !mcp::Object(element).empty(); };
  return !elements.empty() && std::ranges::all_of(elements, has_members);
}

/// The members of a list of objects, such as `edits`, are shown one by one at the top level only.
void view_members(mcp::Object members, const std::string& owner, std::vector<ArgumentView>& views) {
  std::optional<std::vector<policy::DiffLine>> edit = take_edit(members);
  for (const auto& [key, value] : members.members()) {
    const std::string name = (owner.empty() ? "" : owner + ".") +
                             policy::printable(policy::shorten(key, longest_argument_name));
    const std::vector<mcp::Json> elements = value.elements();
    if (!owner.empty() || !lists_objects(elements)) {
      views.push_back({.name = name, .lines = plain_lines(text_of_value(value))});
      continue;
    }
    for (std::size_t index = 0; index < elements.size(); ++index) {
      view_members(mcp::Object(elements[index]), name + "[" + std::to_string(index) + "]", views);
    }
  }
  if (edit) {
    views.push_back({.name = owner.empty() ? "edit" : owner, .is_diff = true, .lines = *edit});
  }
}

std::string gist_of(const mcp::Json& arguments) {
  const mcp::Object members(arguments);
  const auto shown = [](const mcp::Json& value) {
    return policy::printable(policy::shorten(text_of_value(value), longest_gist));
  };
  for (const std::string_view name : telling_arguments) {
    if (const mcp::Json* telling = members.find(name)) return shown(*telling);
  }
  std::string gist;
  for (const auto& [key, value] : members.members()) {
    if (gist.size() > longest_gist) break;
    gist += (gist.empty() ? "" : ", ") + shown(mcp::Json::string(key)) + ": " + shown(value);
  }
  return policy::shorten(gist, longest_gist);
}

void write_argument(std::string& json, const ArgumentView& view) {
  store::ObjectWriter object(json);
  object.text("name", view.name);
  object.flag("isDiff", view.is_diff);
  store::append_json_array(object.member("lines"), view.lines, [&json](const auto& line) {
    constexpr std::array<std::string_view, 4> types{"kept", "removed", "added", "gap"};
    store::ObjectWriter entry(json);
    entry.text("type", types.at(static_cast<std::size_t>(line.type)));
    entry.text("text", line.text);
    entry.close();
  });
  object.close();
}

}  // namespace

std::vector<ArgumentView> view_arguments(std::string_view arguments) {
  const mcp::Json json = json_or_text(arguments);
  if (!json.is_object()) return {{.name = "arguments", .lines = plain_lines(arguments)}};
  std::vector<ArgumentView> views;
  view_members(mcp::Object(json), "", views);
  return views;
}

void append_argument_views(std::string& json, std::string_view arguments) {
  store::append_json_array(json, view_arguments(arguments),
                           [&json](const ArgumentView& view) { write_argument(json, view); });
}

std::string gist_of_arguments(std::string_view arguments) {
  return gist_of(json_or_text(arguments));
}

std::string arguments_in(std::string_view projection) {
  const mcp::Object members(json_or_text(projection));
  const mcp::Json* arguments = members.find("arguments");
  return arguments == nullptr ? "{}" : std::string(arguments->text());
}

std::string tool_label(std::string_view server, std::string_view tool) {
  const std::string owner = server.empty() ? "" : std::string(server) + "/";
  return policy::printable(policy::shorten(owner + std::string(tool), longest_argument_name));
}

}  // namespace autogate::team
