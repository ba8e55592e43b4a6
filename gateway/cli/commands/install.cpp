#include <iostream>

#include "config/files.hpp"
#include "gateway/cli/plan_view.hpp"
#include "gateway/cli/terminal.hpp"
#include "gateway/clients/install/model_offer.hpp"
#include "policy/text.hpp"

namespace autogate::cli {
namespace {

bool takes_offer(const clients::ModelOffer& offer, const std::string& settings_file,
                 const Invocation& invocation) {
  std::cout << "\nFound " << offer.source << ". As the classifier, "
            << policy::printable(offer.model)
            << " would see your prompts and the calls that need review, without their secrets.\n";
  if (offer.key.empty())
    std::cout << "Ollama cuts long prompts silently: give it an OLLAMA_CONTEXT_LENGTH of 16384 or "
                 "more.\n";
  show_change(clients::settings_change(offer, settings_file));
  if (invocation.has("--dry-run")) return false;
  if (!invocation.has("--yes") && !(stdin_is_terminal() && confirm("Use it?"))) return false;
  clients::accept(offer, settings_file);
  std::cout << "Saved.\n";
  return true;
}

void offer_model(const clients::Client& client, const clients::InstallOptions& options,
                 const Invocation& invocation) {
  const std::string file =
      options.config_file.empty() ? config::user_settings_file() : options.config_file;
  for (const clients::ModelOffer& offer : clients::find_model_offers(client)) {
    if (takes_offer(offer, file, invocation)) return;
  }
  std::cout << "\nNo model is set, so every call that needs review will be a question for you. To "
               "change that, set permissions.autoMode.classifier in "
            << policy::printable(file) << ".\n";
}

int install(const Invocation& invocation) {
  const clients::Client& client = clients::client_named(*invocation.value("CLIENT"));
  const clients::InstallOptions options = install_options(invocation);
  if (options.builtin_tools && !client.hooks) {
    throw std::runtime_error("--builtin-tools needs hooks, and autogate has none for " +
                             std::string(client.title));
  }
  // With settings that do not load, every call of the client would be blocked.
  const auto settings = config::load({.config_file = options.config_file, .tolerant = true});
  if (!offer_plan(clients::plan_install(client, options), invocation)) return 1;
  if (!clients::names_classifier(*settings)) offer_model(client, options, invocation);
  std::cout << "`autogate doctor` checks the whole set-up.\n";
  return 0;
}

}  // namespace

Command install_command() {
  return {"install", "Put autogate in front of a client's servers, and add its hooks",
          install_parameters(), install};
}

}  // namespace autogate::cli
