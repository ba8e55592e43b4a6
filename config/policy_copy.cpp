#include "config/policy_copy.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "config/files.hpp"
#include "config/reading/layers.hpp"

namespace autogate::config {
namespace {

constexpr int policy_copy_version = 1;

}  // namespace

std::optional<PolicyCopy> read_policy_copy(const PolicySource& source) {
  try {
    const boost::json::value kept = boost::json::parse(read_file(source.cache_file).value());
    if (kept.at("version") != policy_copy_version || kept.at("url") != source.url.c_str()) {
      return std::nullopt;
    }
    return PolicyCopy{std::string(kept.at("etag").as_string()),
                      std::string(kept.at("text").as_string())};
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void keep_policy_copy(const PolicySource& source, const PolicyCopy& copy,
                      const Overrides& overrides) {
  std::vector<std::string> notices;
  std::ignore = reading::fetched_layer(copy.text, reading::Authority::system, notices);
  const boost::json::object kept{{"version", policy_copy_version},
                                 {"url", source.url},
                                 {"etag", copy.etag},
                                 {"text", copy.text}};
  const std::string old = read_file(source.cache_file).value_or("");
  write_file(source.cache_file, boost::json::serialize(kept));
  try {
    std::ignore = load({.config_file = overrides.config_file, .tolerant = true});
  } catch (const SettingsError&) {
    // With such a copy no gateway could start, and so none could fetch a better one.
    write_file(source.cache_file, old);
    throw;
  }
}

}  // namespace autogate::config
