#include "policy/review/secrets.hpp"

#include <algorithm>
#include <bitset>
#include <optional>
#include <utility>

#include "policy/review/secret_formats.hpp"
#include "policy/review/secret_names.hpp"
#include "policy/text.hpp"

namespace autogate::policy::secrets {
namespace {

void skip_blanks(std::string_view& text) { text.remove_prefix(run_of(text, blank).size()); }

bool skip(std::string_view& text, std::string_view start) {
  if (!equal_ignoring_case(text.substr(0, start.size()), start)) return false;
  text.remove_prefix(start.size());
  return true;
}

/// A quote, which may be escaped, as in JSON within a command.
bool skip_quote(std::string_view& text) {
  const std::size_t at = text.starts_with('\\') ? 1 : 0;
  if (text.size() <= at || (text[at] != '"' && text[at] != '\'')) return false;
  text.remove_prefix(at + 1);
  return true;
}

/// Stops before anything that a shell would act on.
std::string_view value_at(std::string_view text) {
  std::string_view value = run_of(text, in_value);
  if (value.ends_with('$') && starts_with_one_of(text.substr(value.size()), "({")) {
    value.remove_suffix(1);
  }
  return value;
}

bool at_line_end(std::string_view text) {
  skip_blanks(text);
  return text.empty() || starts_with_one_of(text, "\r\n#") || text.starts_with("\\n");
}

/// Some tokens have a dot after a short prefix.
bool may_hold_token(std::string_view word, std::string_view rest) {
  return word.size() >= shortest_token ||
         (rest.starts_with('.') &&
          run_of(rest.substr(1, shortest_token), in_word).size() == shortest_token);
}

/// Three characters of every word that can lead to a secret, in either letter case. Running past
/// all others costs a fraction of looking at each word.
class Clues {
 public:
  static constexpr std::size_t length = 3;

  Clues() {
    for (const std::string_view clue : token_prefixes()) add(clue);
    for (const std::string_view clue : name_clues) add(clue);
    for (const char* clue :
         {"://", "-BE", "rer", "fie", "ysq", "adb", "ogi", " -p", " -u", "\t-p", "\t-u", "--u"}) {
      add(clue);
    }
  }

  /// Of the first that ends after `from`. Zero if there is none.
  [[nodiscard]] std::size_t end_of_next(std::string_view text, std::size_t from) const {
    std::size_t window = 0;
    for (std::size_t at = from - std::min(from, length - 1); at < text.size(); ++at) {
      window = slide(window, text[at]);
      if (known_[window % known_.size()] && at >= from) return at + 1;
    }
    return 0;
  }

 private:
  static constexpr std::size_t bits = 5;

  static std::size_t slide(std::size_t window, char letter) {
    return window << bits | (static_cast<unsigned char>(letter) % (1U << bits));
  }

  void add(std::string_view clue) { known_.set(slide(slide(slide(0, clue[0]), clue[1]), clue[2])); }

  std::bitset<std::size_t{1} << (length * bits)> known_;
};

class Search {
 public:
  explicit Search(std::string_view text) : text_(text) {}

  std::vector<Secret> run() && {
    static const Clues clues;
    for (std::size_t done = 0, clue = 0; (clue = clues.end_of_next(text_, done)) != 0;) {
      // From the word before the clue, which a `://` needs.
      std::size_t at = std::max(done, clue - std::min<std::size_t>(clue, Clues::length + 1));
      while (at > done && is(text_[at - 1], in_word)) --at;
      while (at < clue) at = step(at);
      done = at;
    }
    return std::move(found_);
  }

 private:
  /// Goes past one word and what it leads to, or past one other character.
  std::size_t step(std::size_t at) {
    const std::string_view word = run_of(text_.substr(at), in_word);
    if (word.empty()) return at + 1;
    at += word.size();
    examine(word, text_.substr(at));
    if (found_.empty()) return at;
    const std::string_view last = found_.back().text;
    return std::max(at, static_cast<std::size_t>(last.data() - text_.data()) + last.size());
  }

  void examine(std::string_view word, std::string_view rest) {
    if (rest.starts_with("://")) {
      if (const auto secret = secret_of_url(rest.substr(3))) add_in_pieces(*secret);
      return;
    }
    if (may_hold_token(word, rest) && add_token_in(word)) return;
    if (word.front() == '-' && add_after_dashes(word, rest)) return;
    if (const std::optional<SecretName> name = secret_name(word)) {
      if (may_scan(rest)) add_named_value(*name, rest);
    } else if (word == "Bearer") {
      add_credentials(rest);
    } else if (word.size() == 10 && equal_ignoring_case(word, "identified") &&
               skip(rest, " by '")) {
      add_quoted({word, "password", true}, rest);
    } else if (word.starts_with("mysql") || word == "mariadb" || word == "sshpass" ||
               word == "login") {
      password_taker_ = word;
    }
  }

  bool add(const std::optional<Secret>& secret) {
    if (secret) found_.push_back(*secret);
    return secret.has_value();
  }

  [[nodiscard]] std::string_view from(const char* start) const {
    return {start, text_.data() + text_.size()};
  }

  [[nodiscard]] char before(std::string_view word) const {
    return word.data() == text_.data() ? '\n' : *(word.data() - 1);
  }

  /// Each name in `password:password:…` would otherwise read all the rest as its value.
  bool may_scan(std::string_view rest) {
    if (rest.data() < scanned_until_) return ++rescans_ <= 4;
    scanned_until_ = rest.data() + run_of(rest, in_value).size();
    rescans_ = 0;
    return true;
  }

  /// After a space, MySQL's takes no value.
  bool p_gives_password(std::string_view option, std::string_view rest) {
    const std::string_view taker = std::exchange(password_taker_, {});
    if (taker.empty() || (taker.front() == 'm' && option == "-p" && rest.starts_with(' ')))
      return false;
    return std::string_view(taker.data(), option.data()).find_first_of("\n;|&") ==
           std::string_view::npos;
  }

  /// A token may come after an escape (`\n`, `%3D`) or the start of a longer name.
  bool add_token_in(std::string_view word) {
    constexpr std::size_t latest_start = 48;
    const std::size_t escape = before(word) == '\\' ? 1 : before(word) == '%' ? 2 : 0;
    for (std::size_t at = 0; at < std::min(word.size(), latest_start); ++at) {
      const bool may_start = at == 0 || at == escape || is(word[at - 1], joiner);
      if (may_start && add(token_at(from(&word[at])))) return true;
    }
    return false;
  }

  /// False if `word` is neither a key's header nor one of the short options that take a password.
  bool add_after_dashes(std::string_view word, std::string_view rest) {
    const SecretName password{"password", "password", true};
    if (word.ends_with("--BEGIN")) {
      add_private_key(rest, found_);
    } else if (word.starts_with("-p") && p_gives_password(word, rest)) {
      rest = from(word.data() + 2);
      skip_blanks(rest);
      add_literal(password, rest);
    } else if (word == "-u" || word == "--user") {
      skip_blanks(rest);
      skip_quote(rest);
      const std::string_view user = run_of(rest, in_word | dot);
      rest.remove_prefix(user.size());
      // `docker run -u 1000:1000` and `-u app:app` name a user and a group.
      const std::string_view value = skip(rest, ":") ? value_at(rest) : user;
      const bool is_group =
          value == user || classes_in(value) == digit || value.size() < 6 || value.starts_with(':');
      if (!is_group) add_value(password, value, Written::as_literal);
    } else {
      return false;
    }
    return true;
  }

  void add_named_value(const SecretName& name, std::string_view rest) {
    if (before(name.text) == '<' && skip(rest, ">")) {
      const std::string_view value = value_at(rest);
      if (rest.substr(value.size()).starts_with("</")) add_value(name, value, Written::as_literal);
      return;
    }
    const bool is_key = skip_quote(rest);
    if (is_key) skip(rest, "]");
    const bool is_spaced = rest.starts_with(' ');
    skip_blanks(rest);
    if (rest.starts_with("==") || rest.starts_with("::")) return;
    if (skip(rest, "=>") || skip(rest, ":=")) return add_assigned(name, rest, Written::as_code);
    if (skip(rest, "=")) {
      const bool is_tight = !is_spaced && !rest.starts_with(' ');
      return add_assigned(name, rest, is_tight ? Written::as_literal : Written::as_code);
    }
    // After a space, it is the `:` of `a ? token : b`.
    if ((!is_spaced || is_key) && skip(rest, ":")) {
      return add_assigned(name, rest, Written::as_setting);
    }
    if (is_spaced && !is_key) add_after_space(name, rest);
  }

  /// `--password x`, SQL's `PASSWORD 'x'`, and a person's "the password is x".
  void add_after_space(const SecretName& name, std::string_view rest) {
    if (name.text.starts_with("--")) {
      if (!rest.starts_with('-') && !name.text.starts_with("--no-")) add_literal(name, rest);
    } else if (name.type == "password" && name.is_sure && skip(rest, "'")) {
      add_quoted(name, rest);
    } else if (skip(rest, "is ") || skip(rest, "to ") ||
               (name.is_sure && name.type == "password") ||
               (name.is_sure && value_at(rest).size() >= 16)) {
      if (!skip_quote(rest)) skip(rest, "`");
      std::string_view value = value_at(rest);
      while (value.ends_with('.')) value.remove_suffix(1);
      if (!from(value.data() + value.size()).starts_with('(')) {
        add_value(name, value, Written::as_code);
      }
    }
  }

  void add_assigned(const SecretName& name, std::string_view rest, Written bare) {
    skip_blanks(rest);
    if (skip_quote(rest)) return add_quoted(name, rest);
    if (add_scheme(rest)) return;
    const std::string_view value = value_at(rest);
    const std::string_view after = rest.substr(value.size());
    if (starts_with_one_of(after, "([<")) return;

    // A keyword argument, `password=entered`, is followed by more of its call.
    const bool is_code = starts_with_one_of(after, ",)") ||
                         (value.find('.') != std::string_view::npos && secret_name(value));
    if (is_code || (bare == Written::as_setting && !at_line_end(after))) bare = Written::as_code;
    add_value(name, value, bare);
  }

  void add_literal(const SecretName& name, std::string_view rest) {
    if (skip_quote(rest)) return add_quoted(name, rest);
    add_value(name, value_at(rest), Written::as_literal);
  }

  void add_quoted(const SecretName& name, std::string_view rest) {
    if (add_scheme(rest)) return;
    const std::string_view start = rest.substr(0, 256);
    const auto ends = [](char letter) {
      return static_cast<unsigned char>(letter) <= ' ' || letter == '"' || letter == '\'' ||
             letter == '\\' || letter == '`';
    };
    const std::string_view whole(start.begin(), std::ranges::find_if(start, ends));
    const bool is_phrase = rest.substr(whole.size()).starts_with(' ');
    if (is_phrase || whole.find("$(") != std::string_view::npos ||
        whole.find('{') != std::string_view::npos) {
      add_value(name, value_at(rest), Written::as_code);
    } else if (value_at(whole) == whole) {
      add_value(name, value_at(rest), Written::as_literal);
    } else if (is_secret_value(name, whole, Written::as_literal)) {
      add_in_pieces({whole, name.type});
    }
  }

  /// What seems an opening quote may be a closing one, and the "password" a command. So operators
  /// stay in sight, with whatever could be a program's name after them.
  void add_in_pieces(const Secret& whole) {
    for (std::string_view rest = whole.text; !rest.empty();) {
      const std::string_view piece = value_at(rest);
      const bool may_be_program =
          (classes_in(piece) & (capital | digit)) == 0 || piece.find('/') != std::string_view::npos;
      if (!piece.empty() && (piece.data() == whole.text.data() || !may_be_program)) {
        found_.push_back({piece, whole.type});
      }
      rest.remove_prefix(std::min(piece.size() + 1, rest.size()));
    }
  }

  bool add_scheme(std::string_view rest) {
    if (!skip(rest, "bearer ") && !skip(rest, "basic ") && !skip(rest, "token ")) return false;
    add_credentials(rest);
    return true;
  }

  /// What follows the scheme in an `Authorization` header.
  void add_credentials(std::string_view rest) {
    skip_blanks(rest);
    const std::string_view value = value_at(rest);
    const bool is_word =
        value.size() < 6 || (classes_in(value.substr(1)) & ~(dot | inert)) == small;
    const bool is_parameter = value.ends_with('=') && (classes_in(value) & (capital | digit)) == 0;
    if (!is_word && !is_parameter) add_value({"bearer", "token", true}, value, Written::as_literal);
  }

  void add_value(const SecretName& name, std::string_view value, Written written) {
    const std::optional<Secret> token = token_at(from(value.data()));
    if (token && token->text.size() >= value.size()) {
      found_.push_back(*token);
    } else if (value.find("://") == std::string_view::npos &&
               is_secret_value(name, value, written)) {
      found_.push_back({value, name.type});
    }
  }

  std::string_view text_;
  std::vector<Secret> found_;
  std::string_view password_taker_;  ///< The last command whose `-p` is a password.
  const char* scanned_until_ = text_.data();
  int rescans_ = 0;
};

}  // namespace

std::vector<Secret> find_all(std::string_view text) { return Search(text).run(); }

}  // namespace autogate::policy::secrets
