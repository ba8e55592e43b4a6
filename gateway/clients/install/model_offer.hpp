#pragma once

#include "config/settings.hpp"
#include "gateway/clients/install/plan.hpp"

namespace autogate::clients {

/// A model service that the user already has.
struct ModelOffer {
  std::string source;  ///< How it was found, such as `OPENAI_API_KEY`.
  std::string provider;
  std::string base_url;  ///< Empty for the provider's own.
  std::string model;
  std::string key;
};

/// True too if its key is not to be had here, for which a tolerant load leaves it out.
[[nodiscard]] bool names_classifier(const config::Settings& settings);

/// From the environment and a local Ollama. The client's own service comes first, since it sees
/// the conversation anyway.
[[nodiscard]] std::vector<ModelOffer> find_model_offers(const Client& client);

/// The change that names `offer` in the settings. The key goes into a file of its own, since some
/// clients withhold the environment from servers.
[[nodiscard]] FileChange settings_change(const ModelOffer& offer, const std::string& settings_file);
void accept(const ModelOffer& offer, const std::string& settings_file);

}  // namespace autogate::clients
