#include "gateway/clients/doctor/entry_settings.hpp"

#include <re2/re2.h>

#include "config/files.hpp"
#include "config/load.hpp"
#include "gateway/clients/install/remote.hpp"

namespace autogate::clients {
namespace {

/// What the client puts in place of a reference, given the text inside its braces.
std::optional<std::string> value_of_reference(std::string_view name, const std::string& project) {
  if (name == "workspaceFolder") return project;
  if (name == "userHome") return config::home_directory();
  if (name.starts_with("env:")) return variable(name.substr(4));
  const std::size_t otherwise = name.find(":-");
  if (name.find(':') < otherwise)
    throw std::runtime_error("only the client can fill in " + std::string(name));
  if (std::string value = variable(name.substr(0, otherwise)); !value.empty()) return value;
  if (otherwise == std::string_view::npos) return std::nullopt;
  return std::string(name.substr(otherwise + 2));
}

void expand_references(json::value& value, const RE2& reference, const std::string& project) {
  if (json::object* members = value.if_object()) {
    for (auto& item : *members) expand_references(item.value(), reference, project);
  } else if (json::array* elements = value.if_array()) {
    for (json::value& item : *elements) expand_references(item, reference, project);
  } else if (value.is_string()) {
    const std::string text = text_of(value);
    re2::StringPiece rest(text);
    std::string expanded;
    for (std::string before, whole; RE2::Consume(&rest, reference, &before, &whole);) {
      std::string_view name = std::string_view(whole).substr(whole.find_first_not_of("${"));
      if (name.ends_with('}')) name.remove_suffix(1);
      expanded += before + value_of_reference(name, project).value_or(whole);
    }
    value = expanded.append(rest.data(), rest.size());
  }
}

config::Wrapped wrapped_of(const EntryForm& form, json::value& entry, const GateLine& line) {
  config::Wrapped wrapped{.command = line.command,
                          .url = from_environment(form, entry, line.value("--url")),
                          .transport = line.value("--transport")};
  if (!line.value("--name").empty()) wrapped.name = line.value("--name");
  for (const std::string& header : line.values("--header")) {
    const auto [name, value] = split_header(header);
    wrapped.headers[name] = from_environment(form, entry, value);
  }
  return wrapped;
}

}  // namespace

std::shared_ptr<const config::Settings> settings_of_entry(const EntryForm& form, json::value entry,
                                                          const std::string& project) {
  if (!form.reference.empty()) {
    expand_references(entry, RE2("(?s)(.*?)(" + std::string(form.reference) + ")"), project);
  }
  const GateLine line = gate_line(entry).value();
  const std::string start = config::absolute_path(text_at(entry, "cwd"), project);
  config::Overrides overrides{.mode = policy::mode_named(line.value("--mode")),
                              .start_directory = start};
  if (!line.value("--config").empty())
    overrides.config_file = config::absolute_path(line.value("--config"), start);
  for (const std::string& workspace : line.values("--workspace"))
    overrides.workspaces.push_back(config::absolute_path(workspace, start));
  if (!line.command.empty() || !line.value("--url").empty())
    overrides.wrapped = wrapped_of(form, entry, line);

  auto settings = std::make_shared<config::Settings>(*config::load(overrides));
  for (config::Server& server : settings->servers) {
    for (const auto& [name, value] : members_of(member(entry, form.environment_key)))
      server.env.emplace(name, text_of(value));
  }
  return settings;
}

}  // namespace autogate::clients
