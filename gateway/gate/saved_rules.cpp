#include "gateway/gate/saved_rules.hpp"

#include <boost/json.hpp>

namespace autogate::gate {
namespace {

std::string saved_rules_prefix(const config::Settings& settings) {
  const policy::Places& places = settings.policy.places;
  const std::string& root = places.workspace.empty() ? places.start_directory : places.workspace[0];
  // Quoted, so that one workspace's prefix is never the start of another's.
  return "saved/" + boost::json::serialize(boost::json::string_view(root)) + '/';
}

std::string saved_rules_key(const Request& request) {
  return saved_rules_prefix(*request.settings) + policy::rule_name(*request.call.tool);
}

std::vector<std::string> rules_in(const boost::json::value& record) {
  return boost::json::value_to<std::vector<std::string>>(record.at("rules"));
}

std::vector<std::string> rules_for(const std::optional<std::string>& text,
                                   std::string_view definition) {
  if (!text) return {};
  const boost::json::value record = boost::json::parse(*text);
  if (record.at("definition").as_string() != definition) return {};
  return rules_in(record);
}

}  // namespace

bool saves_rules(const config::Settings& settings) {
  return settings.saves_rules && !settings.serving;
}

Task<std::optional<policy::RuleSet>> load_saved_rules(store::Records& records,
                                                      const Request& request) {
  if (!saves_rules(*request.settings)) co_return std::nullopt;
  const std::optional<std::string> record = co_await records.get(saved_rules_key(request));
  const policy::RuleTexts texts{.allow = rules_for(record, request.definition)};
  if (texts.allow.empty()) co_return std::nullopt;
  co_return policy::RuleSet(texts, request.settings->policy.places);
}

Task<> save_rules(store::Records& records, const Request& request, std::vector<std::string> rules) {
  const std::string key = saved_rules_key(request);
  for (bool saved = false; !saved;) {
    const std::optional<std::string> before = co_await records.get(key);
    std::vector<std::string> all = rules_for(before, request.definition);
    for (const std::string& rule : rules) {
      if (std::ranges::count(all, rule) == 0) all.push_back(rule);
    }
    const boost::json::object record{{"definition", request.definition},
                                     {"rules", boost::json::value_from(all)}};
    saved = co_await records.replace(key, before, boost::json::serialize(record), std::nullopt);
  }
}

Task<std::vector<SavedRules>> list_saved_rules(store::Records& records,
                                               const config::Settings& settings) {
  const std::string prefix = saved_rules_prefix(settings);
  const auto found = co_await records.with_prefix(prefix);
  std::vector<SavedRules> all;
  all.reserve(found.size());
  for (const auto& [key, record] : found) {
    all.push_back({key.substr(prefix.size()), rules_in(boost::json::parse(record))});
  }
  co_return all;
}

Task<> forget_saved_rules(store::Records& records, const config::Settings& settings,
                          std::string tool) {
  co_await records.take(saved_rules_prefix(settings) + tool);
}

}  // namespace autogate::gate
