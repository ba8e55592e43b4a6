#include "policy/review/secret_names.hpp"

#include <algorithm>
#include <initializer_list>
#include <string>

#include "policy/review/secrets.hpp"
#include "policy/text.hpp"

namespace autogate::policy::secrets {
namespace {

using Words = std::initializer_list<std::string_view>;

/// Takes `word` off the end of `name`, with any `_` or `-` before it.
bool take_ending(std::string_view& name, std::string_view word) {
  if (name.size() < word.size() || lower(name[name.size() - word.size()]) != word.front() ||
      !equal_ignoring_case(name.substr(name.size() - word.size()), word)) {
    return false;
  }
  name.remove_suffix(word.size());
  while (!name.empty() && is(name.back(), joiner | blank)) name.remove_suffix(1);
  return true;
}

bool ends_in(std::string_view name, Words words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return take_ending(name, word); });
}

/// For short words, which also end others: `pass`, but not `bypass`.
bool ends_in_whole(std::string_view name, std::string_view word) {
  if (!ends_in(name, {word})) return false;
  const std::size_t start = name.size() - word.size();
  return start == 0 || !is(name[start - 1], alphanumeric) ||
         (is(name[start], capital) && is(name[start - 1], small));
}

bool is_variable_name(std::string_view name) {
  return (classes_in(name) & ~(joiner | digit)) == capital;
}

std::optional<SecretName> token_name(std::string_view name, std::string_view qualifier) {
  if (ends_in(qualifier,
              {"page", "next", "prev", "previous", "continuation", "pagination", "cursor", "sync",
               "resume", "progress", "starting", "cancel", "cancellation", "idempotency", "request",
               "forward", "backward", "delta", "skip"})) {
    return std::nullopt;
  }
  return SecretName{name, "token",
                    ends_in(qualifier, {"access", "auth", "api", "refresh", "bearer", "session",
                                        "secret", "private", "bot", "github", "gh", "npm"})};
}

std::optional<SecretName> key_name(std::string_view name, std::string_view qualifier) {
  if (ends_in(qualifier, {"api"})) return SecretName{name, "api-key", true};
  if (ends_in(qualifier, {"secret", "private", "access", "signing", "encryption", "master"})) {
    return SecretName{name, "secret", true};
  }
  const bool may_be = is_variable_name(name) ||
                      ends_in(qualifier, {"account", "auth", "app", "license", "subscription"});
  if (!may_be || ends_in(qualifier, {"public", "publishable", "cache", "storage", "idempotency"})) {
    return std::nullopt;
  }
  return SecretName{name, "secret"};
}

/// Long, and changing between digits, capitals and small letters more often than any name does.
bool looks_random(std::string_view value) {
  const unsigned found = classes_in(value);
  if (value.size() < 16 || (found & digit) == 0 || (found & blank) != 0) return false;
  std::size_t changes = 0;
  for (std::size_t at = 1; at < value.size(); ++at) {
    const unsigned pair = classes_in(value.substr(at - 1, 2));
    const bool starts_word = is(value[at - 1], capital) && is(value[at], small);
    if (pair == (pair & alphanumeric) && (pair & (pair - 1)) != 0 && !starts_word) ++changes;
  }
  return changes * 4 >= value.size();
}

bool is_stock_word(std::string_view value) {
  constexpr auto words = std::to_array<std::string_view>(
      {"true",     "false",    "null",    "none",     "undefined", "string", "text",
       "required", "optional", "hidden",  "password", "passwd",    "pass",   "secret",
       "token",    "test",     "invalid", "wrong",    "unknown",   "empty",  "boolean"});
  return std::ranges::any_of(
      words, [value](std::string_view word) { return equal_ignoring_case(value, word); });
}

std::string letters_of(std::string_view text) {
  std::string letters;
  for (const char letter : text) {
    if (is(letter, alphanumeric)) letters += lower(letter);
  }
  return letters;
}

/// As in `RESET_PASSWORD = "reset-password"`, `apiKey: "OPENAI_API_KEY"` a version or a file's
/// name.
bool is_label(const SecretName& name, std::string_view value) {
  if (value.starts_with('/') || value.starts_with("./") || value.starts_with("../") ||
      value.starts_with("~/") || value.find("://") != std::string_view::npos ||
      ends_in(value, {".pem", ".key", ".json", ".txt", ":"})) {
    return true;
  }
  if ((classes_in(value) & digit) != 0) return classes_in(value.substr(1)) == (digit | dot);
  const std::string letters = letters_of(value);
  const std::string name_letters = letters_of(name.text);
  return name_letters.find(letters) != std::string::npos ||
         (is_variable_name(value) && value.find('_') != std::string_view::npos) ||
         ((classes_in(value) & (dot | joiner)) != 0 && letters.size() <= name_letters.size() + 4 &&
          letters.ends_with(name_letters));
}

/// As in `token = token2`, `secret: Uint8Array` or `password = self.sha256`.
bool may_be_variable(std::string_view value) {
  if ((classes_in(value) & (digit | dot)) != digit || !is(value.front(), in_word)) return true;
  if (value.find("::") != std::string_view::npos || value.ends_with('-')) return true;
  if (run_of(value, in_word) != value) return false;
  const std::string lowered = lower(value);
  return value.size() < 6 || value.find('_') != std::string_view::npos ||
         std::ranges::any_of(Words{"token", "pass", "secret", "key", "hash", "array", "str", "byte",
                                   "int", "base64", "b64", "sha", "utf", "auth", "arg"},
                             [&](auto word) { return lowered.find(word) != std::string::npos; });
}

/// The surer the name, and the less room for an expression, the less a value needs to be a secret.
bool is_odd_enough(const SecretName& name, std::string_view value, Written written) {
  const unsigned found = classes_in(value);
  const bool is_mixed = (found & digit) != 0 && (found & (small | capital)) != 0;
  switch (written) {
    case Written::as_data:
      return name.is_sure || (is_mixed && value.size() >= 6) || value.size() >= 16;
    case Written::as_literal:
      return name.is_sure ? name.type == "password" || value.size() >= 6
                          : is_mixed && value.size() >= 10 && (found & dot) == 0;
    case Written::as_setting:
      if (is(value.front(), small | digit) && (found & dot) == 0 &&
          value.find('_') == std::string_view::npos) {
        return name.is_sure && value.size() >= 6 && (is_mixed || (found & capital) == 0);
      }
      [[fallthrough]];
    case Written::as_code:
      return name.is_sure && is_mixed && !may_be_variable(value);
  }
  return false;
}

}  // namespace

std::optional<SecretName> secret_name(std::string_view name) {
  if (name.size() < 3) return std::nullopt;
  const auto named = [name](bool fits, std::string_view type, bool is_sure) {
    return fits ? std::optional(SecretName{name, type, is_sure}) : std::nullopt;
  };
  std::string_view qualifier = name;
  switch (lower(name.back())) {
    case 'd':
      if (ends_in(name, {"password", "passwd"})) return named(true, "password", true);
      return named(ends_in_whole(name, "pwd") && name != "PWD", "password", true);
    case 'e':
      if (ends_in(name, {"passphrase", "passcode"})) return named(true, "password", true);
      return named(ends_in(name, {"cookie"}), "cookie", false);
    case 'g':
      return named(name == "sig", "token", false);
    case 'h':
      return named(ends_in_whole(name, "auth"), "token", false);
    case 'l':
      return named(ends_in(name, {"credential"}), "secret", false);
    case 'n':
      if (take_ending(qualifier, "token")) return token_name(name, qualifier);
      return named(ends_in(name, {"authorization"}), "token", false);
    case 's':
      if (ends_in(name, {"credentials"})) return named(true, "secret", false);
      return named(ends_in_whole(name, "pass"), "password",
                   is_variable_name(name) && name.size() > 4);
    case 't':
      return named(ends_in(name, {"secret"}), "secret", true);
    case 'y':
      return take_ending(qualifier, "key") ? key_name(name, qualifier) : std::nullopt;
    default:
      return std::nullopt;
  }
}

bool stands_for_a_secret(std::string_view value) {
  if (value.empty() || is_stock_word(value)) return true;
  const bool is_variable =
      value.starts_with('$') &&
      (starts_with_one_of(value.substr(1), "({") ||
       run_of(value.substr(1), in_word | dot | base64_sign) == value.substr(1) ||
       value.starts_with("$env:"));
  if (is_variable || starts_with_one_of(value, "<{[%")) return true;
  const unsigned found = classes_in(value);
  if ((found & alphanumeric) == 0) return run_of(value, in_value) == value;
  if ((found & digit) != 0) return false;
  const std::string lowered = lower(value);
  return std::ranges::any_of(
      Words{"your", "example", "placeholder", "changeme", "dummy", "fake", "mock", "xxx", "..."},
      [&](std::string_view word) { return lowered.find(word) != std::string::npos; });
}

bool is_secret_value(const SecretName& name, std::string_view value, Written written) {
  if (value.size() < 4) return false;
  const bool seems_one =
      looks_random(value) || (is_odd_enough(name, value, written) && !is_label(name, value));
  return seems_one && !stands_for_a_secret(value);
}

}  // namespace autogate::policy::secrets
