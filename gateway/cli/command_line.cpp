#include "gateway/cli/command_line.hpp"

#include <CLI/CLI.hpp>

namespace autogate::cli {
namespace {

void declare(CLI::App& app, const Parameter& parameter) {
  if (parameter.name.starts_with("-") && parameter.value.empty()) {
    app.add_flag(parameter.name)->description(parameter.help);
    return;
  }
  CLI::Option* option = app.add_option(parameter.name)->description(parameter.help);
  option->type_name(parameter.value)->required(parameter.required);
  if (parameter.repeats) option->take_all();
  if (parameter.repeats && option->get_positional()) option->expected(1, -1)->allow_extra_args();
  if (!parameter.choices.empty()) option->check(CLI::IsMember(parameter.choices));
}

Invocation invocation_of(const CLI::App& app) {
  std::map<std::string, std::vector<std::string>, std::less<>> given;
  // Options before a command's name count as its own.
  for (const CLI::App* level = &app; level != nullptr; level = level->get_parent()) {
    for (const CLI::Option* option : level->get_options()) {
      if (option->count() > 0) given.emplace(option->get_name(), option->results());
    }
  }
  return Invocation(std::move(given));
}

}  // namespace

std::vector<Parameter> parameters_of(const Command& command) {
  std::vector<Parameter> parameters = command.parameters;
  parameters.push_back(
      {.name = "--config", .help = "Settings to use in place of the user's file", .value = "FILE"});
  return parameters;
}

int run_command_line(std::span<const Command> commands, int argc, const char* const* argv) {
  // What follows `--` is another program's command line, and is not for the parser to read.
  const std::span all(argv, static_cast<std::size_t>(argc));
  const auto separator = std::ranges::find(all, std::string_view("--"));

  CLI::App app("", "autogate");
  app.set_version_flag("--version", "autogate " AUTOGATE_VERSION);
  app.require_subcommand(0, 1);
  // Declaring the commands that are not wanted would take a tenth of a hook's life.
  const auto first =
      argc > 1 ? std::ranges::find(commands, argv[1], &Command::name) : commands.end();
  for (const Command& command : first == commands.end() ? commands : std::span(first, 1)) {
    CLI::App* level = command.name.empty() ? app.description(command.summary)
                                           : app.add_subcommand(command.name, command.summary);
    for (const Parameter& parameter : parameters_of(command)) declare(*level, parameter);
  }
  try {
    app.parse(static_cast<int>(separator - all.begin()), argv);
  } catch (const CLI::ParseError& error) {
    // Clients read a hook's status 2 as a block, and any other failure as permission.
    return app.exit(error) == 0 ? 0 : 2;
  }

  const bool named = !app.get_subcommands().empty();
  const CLI::App& chosen = named ? *app.get_subcommands().front() : app;
  Invocation invocation = invocation_of(chosen);
  if (separator != all.end()) invocation.set("--", {separator + 1, all.end()});
  const auto command = std::ranges::find(commands, named ? chosen.get_name() : "", &Command::name);
  try {
    return command->run(invocation);
  } catch (const std::exception& error) {
    std::cerr << "autogate: " << error.what() << '\n';
    return 1;
  }
}

}  // namespace autogate::cli
