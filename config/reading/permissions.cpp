#include <algorithm>

#include <re2/re2.h>

#include "config/files.hpp"
#include "config/reading/sections.hpp"
#include "policy/review/quoting.hpp"
#include "policy/text.hpp"

namespace autogate::config::reading {
namespace {

constexpr std::size_t hints_limit = 50;
constexpr std::size_t hint_characters_limit = 200;

void take_hints(const Setting& list, const Context& context, std::vector<std::string>& hints) {
  for (const Setting& entry : list.children) {
    std::string hint(policy::first_characters(entry.node->text, hint_characters_limit));
    if (std::ranges::count(hints, hint) > 0) continue;
    if (hints.size() == hints_limit) {
      context.notices.push_back(entry.about("ignored, with those after it; the limit is " +
                                            std::to_string(hints_limit) + " entries"));
      return;
    }
    if (hint != entry.text()) {
      context.notices.push_back(
          entry.about("cut to " + std::to_string(hint_characters_limit) + " characters"));
    }
    hints.push_back(std::move(hint));
  }
}

std::string read_key_file(const Setting& setting) {
  const std::string path = setting.path();
  std::optional<std::string> text;
  try {
    text = read_file(path, 65536);
  } catch (const std::system_error& error) {
    throw MissingValue(setting.about(error.what()));
  }
  if (!text) throw MissingValue(setting.about("there is no file " + path));
  return text->starts_with("\xEF\xBB\xBF") ? text->substr(3) : *text;
}

std::string read_api_key(const Setting& endpoint) {
  const Setting& file = endpoint["apiKeyFile"];
  if (file && endpoint["apiKey"]) file.fail("give either this or apiKey");
  const Setting& given = file ? file : endpoint["apiKey"];
  std::string key(policy::trim(file ? read_key_file(file) : given.expanded()));
  if (std::ranges::any_of(key, [](unsigned char byte) { return byte < ' '; })) {
    given.fail("the key must be one line of text");
  }
  return key;
}

ModelEndpoint::Provider read_provider(const Setting& provider) {
  const std::string name = provider.expanded();
  if (name == "anthropic") return ModelEndpoint::Provider::anthropic;
  if (name == "gemini") return ModelEndpoint::Provider::gemini;
  if (provider && name != "openai") provider.fail("must be openai, anthropic or gemini");
  return ModelEndpoint::Provider::openai;
}

std::optional<ModelEndpoint> read_endpoint(const Setting& entry, const Setting& default_model) {
  if (!entry["provider"] && !entry["baseUrl"]) {
    if (entry["model"] || entry["apiKey"] || entry["apiKeyFile"] || entry["fallback"]) {
      entry.fail(R"(needs "provider": no model service is used until one is named)");
    }
    return std::nullopt;
  }
  ModelEndpoint endpoint{.provider = read_provider(entry["provider"]),
                         .base_url = entry["baseUrl"].url(),
                         .model = (entry["model"] ? entry["model"] : default_model).expanded(),
                         .api_key = read_api_key(entry),
                         .ca_file = entry["caFile"].path()};
  if (endpoint.model.empty()) entry.fail(R"(needs "model", or a top-level "fastModel")");
  if (entry["extraBody"]) endpoint.extra_body = entry["extraBody"].node->to_value().get_object();
  return endpoint;
}

void read_timeout(const Setting& timeout, const Context& context, std::chrono::milliseconds& into) {
  if (timeout && timeout.number() < 1000) {
    context.notices.push_back(timeout.about("ignored; the least is 1000 milliseconds"));
  } else {
    timeout.into(into);
  }
}

std::string read_matcher(const Setting& matcher) {
  std::string pattern(policy::trim(matcher.text()));
  if (pattern.empty() || pattern == "*") return "";
  const RE2 compiled(pattern, RE2::Quiet);
  if (!compiled.ok()) matcher.fail("is no regular expression: " + compiled.error());
  return pattern;
}

Hook read_hook(const Setting& entry, const std::string& matcher) {
  Hook hook{.matcher = matcher, .command = entry["command"].text()};
  if (hook.command.empty()) entry.fail(R"(needs "command")");
  if (const double given = entry["timeout"] ? entry["timeout"].number() : 0; given > 0) {
    // Qwen Code once took milliseconds here, and still does from 1000 up.
    hook.timeout = std::chrono::milliseconds(std::llround(given < 1000 ? given * 1000 : given));
  }
  return hook;
}

}  // namespace

policy::RuleTexts read_rules(const Setting& root) {
  const Setting& permissions = root["permissions"];
  return {.allow = permissions["allow"].texts(),
          .ask = permissions["ask"].texts(),
          .deny = permissions["deny"].texts(),
          .approver_only = root["approvals"]["approverOnly"].texts()};
}

void check_rules(const Setting& root) {
  const Setting& permissions = root["permissions"];
  for (const Setting* list : {&permissions["allow"], &permissions["ask"], &permissions["deny"],
                              &root["approvals"]["approverOnly"]}) {
    for (const Setting& rule : list->children) {
      try {
        policy::check_rule(rule.text());
      } catch (const policy::BadRule& error) {
        rule.fail(error.what());
      }
    }
  }
}

policy::Hints read_hints(const Setting& root, const Context& context) {
  const Setting& review = root["permissions"]["autoMode"];
  policy::Hints hints;
  take_hints(review["hints"]["allow"], context, hints.allow);
  take_hints(review["hints"]["softDeny"], context, hints.soft_deny);
  take_hints(review["hints"]["deny"], context, hints.soft_deny);
  take_hints(review["hints"]["hardDeny"], context, hints.hard_deny);
  take_hints(review["environment"], context, hints.environment);
  return hints;
}

void add_hints(policy::Hints& hints, const policy::Hints& more) {
  using policy::Hints;
  for (const auto list :
       {&Hints::allow, &Hints::soft_deny, &Hints::hard_deny, &Hints::environment}) {
    append_new(hints.*list, more.*list);
    if ((hints.*list).size() > hints_limit) (hints.*list).resize(hints_limit);
  }
}

policy::Mode permitted_mode(policy::Mode wanted, const Setting& forbidden, const Context& context) {
  const std::vector<std::string> names = forbidden.texts();
  policy::Mode mode = wanted;
  while (std::ranges::count(names, name_of(mode)) > 0) {
    if (mode == policy::Mode::plan) {
      forbidden.fail("forbids " + std::string(name_of(wanted)) + " mode and every stricter one");
    }
    mode = static_cast<policy::Mode>(static_cast<int>(mode) - 1);
  }
  if (mode != wanted) {
    context.notices.push_back(forbidden.about("forbids " + std::string(name_of(wanted)) +
                                              " mode; using " + std::string(name_of(mode))));
  }
  return mode;
}

Classifier read_classifier(const Setting& root, const Context& context) {
  const Setting& entry = root["permissions"]["autoMode"]["classifier"];
  const Setting& default_model =
      root["fastModel"].text().empty() ? root["model"]["name"] : root["fastModel"];
  Classifier classifier;
  context.if_available([&] {
    classifier.endpoint = read_endpoint(entry, default_model);
    classifier.fallback = read_endpoint(entry["fallback"], default_model);
  });
  read_timeout(entry["timeouts"]["stage1Ms"], context, classifier.stage1_timeout);
  read_timeout(entry["timeouts"]["stage2Ms"], context, classifier.stage2_timeout);
  entry["thinking"]["stage2Enabled"].into(classifier.stage2_thinking);
  return classifier;
}

std::vector<Hook> read_hooks(const Setting& event, const Context& context) {
  std::vector<Hook> hooks;
  for (const Setting& group : event.children) {
    const std::string matcher = read_matcher(group["matcher"]);
    for (const Setting& entry : group["hooks"].children) {
      if (entry["type"] && entry["type"].text() != "command") {
        context.notices.push_back(entry.about("ignored; only command hooks are run"));
        continue;
      }
      const Hook hook = read_hook(entry, matcher);
      const auto is_same = [&](const Hook& other) {
        return other.matcher == hook.matcher && other.command == hook.command;
      };
      if (std::ranges::none_of(hooks, is_same)) hooks.push_back(hook);
    }
  }
  return hooks;
}

}  // namespace autogate::config::reading
