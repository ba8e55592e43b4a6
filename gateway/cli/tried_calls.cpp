#include "gateway/cli/tried_calls.hpp"

#include <iostream>
#include <iterator>
#include <stdexcept>

#include <boost/algorithm/string/replace.hpp>

#include "config/calls.hpp"
#include "config/files.hpp"
#include "config/jsonc.hpp"
#include "policy/diff.hpp"
#include "policy/text.hpp"

namespace autogate::cli {
namespace {

TriedCall tried_call(std::string_view text, const std::string& id,
                     const config::Settings& settings) {
  const policy::Arguments written{std::string(text)};
  const auto text_at = [&](std::string_view key, const std::string& otherwise) {
    const boost::json::value* value = written.tree().if_contains(key);
    return value != nullptr && value->is_string() ? std::string(value->get_string()) : otherwise;
  };
  return {config::read_call(settings, written.tree()), text_at("id", id), text_at("label", "")};
}

/// The text of each call, after the number of its line: one a line, or all in one JSON value.
std::vector<std::pair<std::string, std::string_view>> pieces_of(std::string_view text) {
  std::vector<std::pair<std::string, std::string_view>> pieces;
  const std::string_view start = policy::trim(text);
  if (!start.starts_with('[') && policy::trim(start.substr(0, start.find('\n'))) != "{") {
    std::size_t number = 0;
    for (const std::string_view line : policy::split_lines(text)) {
      ++number;
      if (!policy::trim(line).empty()) pieces.emplace_back(std::to_string(number), line);
    }
    return pieces;
  }
  const config::jsonc::Node root = config::jsonc::parse(text);
  std::ptrdiff_t number = 1;
  std::size_t counted = 0;
  for (const auto& node : start.starts_with('[') ? std::span(root.children) : std::span(&root, 1)) {
    number += std::ranges::count(text.substr(counted, node.begin - counted), '\n');
    counted = node.begin;
    pieces.emplace_back(std::to_string(number), text.substr(node.begin, node.end - node.begin));
  }
  return pieces;
}

std::vector<TriedCall> calls_in_file(const std::string& file, const std::string& recorded_in,
                                     const config::Settings& settings) {
  std::string text = text_of_calls(file);
  if (const auto& workspace = settings.policy.places.workspace; !workspace.empty()) {
    const std::string quoted = policy::print_json(boost::json::string(workspace.front()));
    boost::replace_all(text, recorded_in, quoted.substr(1, quoted.size() - 2));
  }
  std::vector<TriedCall> calls;
  for_each_written_call(file, text, [&](const std::string& line, std::string_view piece) {
    calls.push_back(tried_call(piece, "line " + line, settings));
  });
  return calls;
}

policy::Call call_named(std::string_view name, const std::string& arguments,
                        const config::Settings& settings) {
  if (name.starts_with("mcp__")) name.remove_prefix(std::string_view("mcp__").size());
  const std::size_t end = name.find("__");
  if (end == 0 || end == std::string_view::npos || end + 2 == name.size()) {
    throw std::runtime_error("name the tool as rules do: mcp__SERVER__TOOL");
  }
  std::string_view server = name.substr(0, end);
  for (const config::Server& known : settings.servers) {
    if (policy::rule_spelling(known.name) == server) server = known.name;
  }
  return {std::make_shared<const policy::Tool>(
              config::assumed_tool(settings, server, name.substr(end + 2))),
          policy::Arguments(arguments)};
}

}  // namespace

std::string text_of_calls(const std::string& file) {
  std::optional<std::string> text =
      file == "-" ? std::string(std::istreambuf_iterator(std::cin), {}) : config::read_file(file);
  if (!text) throw std::runtime_error(file + ": there is no such file");
  if (text->find('\0') != std::string::npos) {
    throw std::runtime_error(file + ": it looks like UTF-16; save it as UTF-8");
  }
  if (text->starts_with("\xEF\xBB\xBF")) text->erase(0, 3);
  boost::replace_all(*text, "\r\n", "\n");
  std::ranges::replace(*text, '\r', '\n');
  return std::move(*text);
}

void for_each_written_call(const std::string& file, std::string_view text, const CallTaker& take) {
  std::string place;
  try {
    for (const auto& [line, piece] : pieces_of(text)) {
      place = line;
      take(line, piece);
    }
  } catch (const config::jsonc::SyntaxError& error) {
    throw std::runtime_error(file + ":" + config::jsonc::position_of(text, error.offset) + ": " +
                             error.what());
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(file + ":" + place + ": " + policy::printable(error.what()));
  }
  if (place.empty()) throw std::runtime_error(file + ": it holds no call");
}

std::vector<TriedCall> tried_calls(const Invocation& invocation, const config::Settings& settings) {
  const auto call = invocation.value("CALL");
  const auto command = invocation.value("--shell");
  const auto file = invocation.value("--file");
  if ((call ? 1 : 0) + (command ? 1 : 0) + (file ? 1 : 0) != 1) {
    throw std::runtime_error("give one of: a tool and its arguments, --shell LINE, --file FILE");
  }
  if (file) return calls_in_file(*file, invocation.value("--recorded-in").value_or(""), settings);
  if (command) {
    const boost::json::object written{{"server", "shell"},
                                      {"tool", "run_command"},
                                      {"profile", {{"kind", "shell"}, {"command", "command"}}},
                                      {"arguments", boost::json::object{{"command", *command}}}};
    return {{config::read_call(settings, written)}};
  }
  if (policy::trim(*call).starts_with('{')) return {tried_call(*call, "", settings)};
  return {{call_named(*call, invocation.value("ARGUMENTS").value_or("{}"), settings)}};
}

}  // namespace autogate::cli
