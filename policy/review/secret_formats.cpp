#include "policy/review/secret_formats.hpp"

#include <algorithm>

#include "policy/review/secret_names.hpp"

namespace autogate::policy::secrets {
namespace {

struct TokenFormat {
  std::string_view prefix;
  std::string_view type;
  std::size_t least;  ///< Characters after the prefix.
  unsigned body = alphanumeric;
  bool is_ambiguous = false;  ///< Ordinary names start like this too, so the body must look random.
};

constexpr auto token_formats = std::to_array<TokenFormat>({
    {"AGE-SECRET-KEY-1", "private-key", 50},
    {"AIza", "google-api-key", 30, in_word},
    {"AKIA", "aws-access-key", 16, capital | digit},
    {"ASIA", "aws-access-key", 16, capital | digit, true},
    {"ATATT3", "atlassian-token", 40, in_word},
    {"GOCSPX-", "google-client-secret", 20, in_word},
    {"LTAI", "alibaba-access-key", 12, alphanumeric, true},

    {"dapi", "databricks-token", 32, small | digit, true},
    {"dckr_pat_", "docker-token", 20, in_word},
    {"dop_v1_", "digitalocean-token", 40},
    {"gho_", "github-token", 20},
    {"ghp_", "github-token", 20},
    {"ghr_", "github-token", 20},
    {"ghs_", "github-token", 20},
    {"ghu_", "github-token", 20},
    {"github_pat_", "github-token", 30, in_word},
    {"glpat-", "gitlab-token", 20, in_word},
    {"glrt-", "gitlab-token", 20, in_word},
    {"glsa_", "grafana-token", 32, in_word},
    {"gsk_", "groq-key", 40},
    {"hf_", "huggingface-token", 30},
    {"hvs.", "vault-token", 24, in_word, true},
    {"lin_api_", "linear-key", 32},
    {"npm_", "npm-token", 30},
    {"ntn_", "notion-token", 40},
    {"pplx-", "perplexity-key", 40},
    {"pypi-AgE", "pypi-token", 30, in_word},
    {"r8_", "replicate-token", 32},
    {"rk_live_", "stripe-key", 16},
    {"rk_test_", "stripe-key", 16},
    {"sb_secret_", "supabase-key", 20, in_word, true},
    {"sbp_", "supabase-token", 40},
    {"shpat_", "shopify-token", 32},
    {"sk-ant-", "anthropic-key", 20, in_word},
    {"sk-proj-", "openai-key", 20, in_word},
    {"sk-", "api-key", 16, in_word, true},
    {"sk_live_", "stripe-key", 16},
    {"sk_test_", "stripe-key", 16},
    {"tskey-", "tailscale-key", 24, in_word, true},
    {"whsec_", "webhook-secret", 24, in_base64},
    {"xai-", "xai-key", 40},
    {"xapp-", "slack-token", 20, in_word, true},
    {"xoxa-", "slack-token", 10, in_word},
    {"xoxb-", "slack-token", 10, in_word},
    {"xoxp-", "slack-token", 10, in_word},
    {"xoxr-", "slack-token", 10, in_word},
    {"xoxs-", "slack-token", 10, in_word},
    {"ya29.", "google-token", 20, in_word | dot},
});

/// Whether some piece between hyphens is too long for a word, or long and has a digit.
bool has_random_piece(std::string_view body) {
  while (!body.empty()) {
    const std::string_view piece = run_of(body, alphanumeric);
    if (piece.size() >= 20 || (piece.size() >= 12 && (classes_in(piece) & digit) != 0)) return true;
    body.remove_prefix(std::min(piece.size() + 1, body.size()));
  }
  return false;
}

/// Three parts with dots between them, the last two of at least these lengths.
std::optional<Secret> dotted_token_at(std::string_view text, std::size_t second, std::size_t third,
                                      std::string_view type) {
  std::size_t end = run_of(text, in_word).size();
  for (const std::size_t least : {second, third}) {
    if (!text.substr(end).starts_with('.')) return std::nullopt;
    const std::size_t length = run_of(text.substr(end + 1), in_word).size();
    if (length < least) return std::nullopt;
    end += 1 + length;
  }
  return Secret{text.substr(0, end), type};
}

/// Whoever knows the last part of these addresses can post.
std::optional<Secret> secret_of_webhook(std::string_view rest) {
  if (!rest.starts_with("hooks.slack.com/services/") &&
      !rest.starts_with("discord.com/api/webhooks/")) {
    return std::nullopt;
  }
  const std::string_view path = run_of(rest.substr(rest.find('/')), in_word | base64_sign);
  const std::string_view last = path.substr(path.rfind('/') + 1);
  if (last.size() < 20) return std::nullopt;
  return Secret{last, "webhook-secret"};
}

/// Line breaks, as they are or escaped, and indentation.
std::size_t gap_length(std::string_view text) {
  std::size_t length = 0;
  for (; length < text.size(); ++length) {
    const std::string_view rest = text.substr(length);
    if (rest.starts_with("\\n") || rest.starts_with("\\r")) {
      ++length;
    } else if (!is(rest[0], blank) && rest[0] != '\n' && rest[0] != '\r') {
      break;
    }
  }
  return length;
}

/// `follows` the header or another such line, with only a gap between.
bool is_key_line(std::string_view line, std::string_view after, bool follows) {
  if ((classes_in(line) & (capital | digit)) == 0) return line.size() >= 64;
  if (line.size() >= 40) return true;
  const bool ends_line = run_of(after, blank | in_value).empty() ||
                         after.substr(gap_length(after)).starts_with("-----END");
  return ends_line && (follows || (line.ends_with('=') && line.size() % 4 == 0));
}

}  // namespace

std::vector<std::string_view> token_prefixes() {
  std::vector<std::string_view> prefixes{"eyJ", "SG."};
  for (const TokenFormat& format : token_formats) prefixes.push_back(format.prefix);
  return prefixes;
}

std::optional<Secret> token_at(std::string_view text) {
  if (text.size() < shortest_token) return std::nullopt;
  if (text.starts_with("eyJ")) return dotted_token_at(text, 3, 0, "jwt");
  if (text.starts_with("SG.")) return dotted_token_at(text, 20, 40, "sendgrid-key");
  const auto initial = [](const TokenFormat& format) { return format.prefix.front(); };
  for (const TokenFormat& format : std::ranges::equal_range(token_formats, text[0], {}, initial)) {
    if (text[1] != format.prefix[1] || !text.starts_with(format.prefix)) continue;
    const std::string_view body = run_of(text.substr(format.prefix.size()), format.body);
    if (body.size() >= format.least && (!format.is_ambiguous || has_random_piece(body))) {
      return Secret{text.substr(0, format.prefix.size() + body.size()), format.type};
    }
  }
  return std::nullopt;
}

std::optional<Secret> secret_of_url(std::string_view rest) {
  const auto ends_authority = [](char letter) {
    const bool may_be_in_password =
        letter == '&' || letter == ';' || letter == '(' || letter == ')';
    return !(is(letter, in_value) || may_be_in_password) || letter == '/' || letter == '?' ||
           letter == '#';
  };
  const std::string_view authority(rest.begin(), std::ranges::find_if(rest, ends_authority));
  const std::size_t at_sign = authority.rfind('@');
  if (at_sign == std::string_view::npos) return secret_of_webhook(rest);

  const std::string_view user = authority.substr(0, at_sign);
  const std::size_t colon = user.find(':');
  const std::string_view given = colon == std::string_view::npos ? user : user.substr(colon + 1);
  if (const auto token = token_at(given); token && token->text == given) return token;
  if (colon == std::string_view::npos) {
    if (user.size() < 32 || run_of(user, in_word) != user || (classes_in(user) & digit) == 0)
      return std::nullopt;
    return Secret{user, "token"};
  }
  if (given.empty() || stands_for_a_secret(given)) return std::nullopt;
  return Secret{given, "password"};
}

void add_private_key(std::string_view rest, std::vector<Secret>& found) {
  const std::string_view label = run_of(rest, capital | digit | blank);
  if (label.find("PRIVATE KEY") == std::string_view::npos) return;
  rest.remove_prefix(label.size());
  rest.remove_prefix(run_of(rest, joiner).size());

  // Headers, quotes and the like may stand between the lines, and stay in sight.
  constexpr std::size_t most_other_text = 200;
  const char* last_line_end = rest.data();
  bool follows = true;
  bool joins = false;
  while (static_cast<std::size_t>(rest.data() - last_line_end) < most_other_text) {
    rest.remove_prefix(gap_length(rest));
    if (rest.empty() || rest.starts_with("-----")) return;
    const std::string_view line = run_of(rest, in_base64);
    rest.remove_prefix(std::max<std::size_t>(line.size(), 1));
    follows = is_key_line(line, rest, follows);
    if (follows && joins) found.back().text = {found.back().text.data(), rest.data()};
    if (follows && !joins) found.push_back({line, "private-key"});
    if (follows) last_line_end = rest.data();
    joins = follows;
  }
}

}  // namespace autogate::policy::secrets
