#include "gateway/clients/install/model_offer.hpp"

#include <algorithm>
#include <array>

#include <boost/asio/this_coro.hpp>
#include <boost/json/parse.hpp>

#include "config/files.hpp"
#include "mcp/http/client.hpp"

namespace autogate::clients {
namespace {

struct KeyedService {
  std::string_view key_variable;
  std::string_view provider;
  std::string_view model;  ///< A small, quick one.
  std::string_view url_variable;
  std::string_view base_url;
  std::string_view model_variable;
};

constexpr auto keyed_services = std::to_array<KeyedService>({
    {"ANTHROPIC_API_KEY", "anthropic", "claude-haiku-4-5", "ANTHROPIC_BASE_URL"},
    {"OPENAI_API_KEY", "openai", "gpt-5-mini", "OPENAI_BASE_URL", "", "OPENAI_MODEL"},
    {"GEMINI_API_KEY", "gemini", "gemini-2.5-flash", "GOOGLE_GEMINI_BASE_URL"},
    {"DASHSCOPE_API_KEY", "openai", "qwen-flash", "",
     "https://dashscope.aliyuncs.com/compatible-mode/v1"},
    {"OPENROUTER_API_KEY", "openai", "google/gemini-2.5-flash", "", "https://openrouter.ai/api/v1"},
});

std::string variable_or(std::string_view name, std::string_view otherwise) {
  const std::string value = variable(name);
  return value.empty() ? std::string(otherwise) : value;
}

/// `OLLAMA_HOST` may lack its scheme and its port.
std::string ollama_origin() {
  std::string host = variable_or("OLLAMA_HOST", "127.0.0.1");
  if (host.ends_with('/')) host.pop_back();
  if (host.find("://") != std::string::npos) return host;
  const bool has_port = host.find(':') != std::string::npos && !host.ends_with(']');
  return "http://" + host + (has_port ? "" : ":11434");
}

mcp::Task<> add_ollama(std::vector<ModelOffer>* offers) {
  const std::string origin = ollama_origin();
  mcp::http::Client http(co_await boost::asio::this_coro::executor);
  mcp::http::Request request{.target = origin + "/api/tags"};
  mcp::http::FetchOptions options{.deadline = mcp::Clock::now() + std::chrono::seconds(3)};
  const auto response = co_await http.fetch(std::move(request), std::move(options));
  if (!response) co_return;
  json::error_code ignored;
  const json::value tags = json::parse(response->body, ignored);
  for (const json::value& model : elements_of(member(tags, "models"))) {
    const std::string name = text_at(model, "name");
    if (name.empty() || name.find("embed") != std::string::npos) continue;
    offers->push_back({"Ollama", "openai", origin + "/v1", name, ""});
    co_return;
  }
}

std::string key_file(const ModelOffer& offer) {
  return config::state_directory() + "/keys/" + offer.source;
}

}  // namespace

bool names_classifier(const config::Settings& settings) {
  const auto names_one = [](const std::string& file) {
    const json::value tree =
        edit::read(config::read_file(file).value_or(""), edit::Syntax::lenient_json);
    const KeyPath path{"permissions", "autoMode", "classifier"};
    const json::value& classifier = member_at(tree, path);
    return member(classifier, "provider").is_string() || member(classifier, "baseUrl").is_string();
  };
  return settings.classifier.endpoint || std::ranges::any_of(settings.files, names_one);
}

std::vector<ModelOffer> find_model_offers(const Client& client) {
  std::vector<ModelOffer> offers;
  for (const KeyedService& service : keyed_services) {
    const std::string key = variable(service.key_variable);
    if (key.empty()) continue;
    offers.push_back({std::string(service.key_variable), std::string(service.provider),
                      variable_or(service.url_variable, service.base_url),
                      variable_or(service.model_variable, service.model), key});
  }
  std::ranges::stable_partition(
      offers, [&](const ModelOffer& offer) { return offer.provider == client.own_provider; });
  mcp::run_to_end(add_ollama(&offers));
  return offers;
}

FileChange settings_change(const ModelOffer& offer, const std::string& settings_file) {
  const std::optional<std::string> before = config::read_file(settings_file);
  json::value tree = edit::read(before.value_or(""), edit::Syntax::lenient_json);
  const auto set = [&](const std::string& key, const std::string& value) {
    make_path(tree, {"permissions", "autoMode", "classifier", key}) = value;
  };
  set("provider", offer.provider);
  if (!offer.base_url.empty()) set("baseUrl", offer.base_url);
  set("model", offer.model);
  if (!offer.key.empty()) set("apiKeyFile", key_file(offer));
  return {settings_file, before,
          edit::rewrite(before.value_or(""), edit::Syntax::lenient_json, tree)};
}

void accept(const ModelOffer& offer, const std::string& settings_file) {
  const FileChange change = settings_change(offer, settings_file);
  if (!offer.key.empty()) config::write_file(key_file(offer), offer.key + "\n");
  carry_out(change);
}

}  // namespace autogate::clients
