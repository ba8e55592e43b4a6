#include "gateway/cli/command.hpp"

namespace autogate::cli {

std::vector<std::string> Invocation::values(std::string_view name) const {
  const auto found = given_.find(name);
  return found == given_.end() ? std::vector<std::string>() : found->second;
}

std::optional<std::string> Invocation::value(std::string_view name) const {
  const std::vector<std::string> all = values(name);
  return all.empty() ? std::nullopt : std::optional(all.back());
}

config::Overrides Invocation::overrides() const {
  return {.config_file = value("--config").value_or(""),
          .workspaces = values("--workspace"),
          .mode = has("--mode") ? policy::mode_named(*value("--mode")) : std::nullopt,
          .task = value("--task").value_or("")};
}

std::vector<std::string> mode_choices() { return {"auto", "plan", "default", "auto-edit", "yolo"}; }

std::vector<Parameter> policy_options(std::vector<Parameter> more) {
  std::vector<Parameter> options{
      {.name = "--workspace",
       .help = "A directory that the agent works in (default: the current one)",
       .value = "DIR",
       .repeats = true},
      {.name = "--mode", .help = "The approval mode", .value = "MODE", .choices = mode_choices()},
      {.name = "--task", .help = "What the user asked for, for the classifier", .value = "TEXT"}};
  std::ranges::move(more, std::back_inserter(options));
  return options;
}

}  // namespace autogate::cli
