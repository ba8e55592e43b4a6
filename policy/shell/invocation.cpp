#include "policy/shell/invocation.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "policy/names.hpp"

namespace autogate::policy::shell {
namespace {

using Style = Program::Style;

constexpr auto role_names = std::to_array<std::string_view>(
    {"text",   "pattern",     "pattern_file", "pair",    "named_file", "list",        "read",
     "write",  "edit",        "alter",        "remove",  "move",       "destination", "fetch",
     "upload", "directory",   "include",      "exclude", "skip",       "command",     "remote",
     "line",   "remote_line", "sql",          "opaque",  "judged",     "hidden",      "tree",
     "links",  "patch",       "in_place",     "needed",  "danger",     "dry"});
static_assert(role_names.size() == role_count);

constexpr bool is_form_mark(char c) { return c == '=' || c == '?' || c == ':'; }

/// How the table lists an option.
struct Listing {
  char form = ':';
  Role role = Role::text;
  std::string_view name;
};

/// `fits` gets each letter, or each long name, without dashes.
template <typename Test>
std::optional<Listing> find_listing(const Program& program, bool is_long, Test fits) {
  for (std::string_view options : {program.options, program.shared_options}) {
    while (!options.empty()) {
      std::string_view entry = take_until(options, ' ');
      if (entry.starts_with("--") != is_long) continue;
      entry.remove_prefix(is_long ? 2 : 1);
      std::string_view names(entry.begin(), std::ranges::find_if(entry, is_form_mark));
      const std::string_view meaning = entry.substr(names.size());
      while (!names.empty()) {
        const std::string_view name = is_long ? take_until(names, '|') : names.substr(0, 1);
        if (!is_long) names.remove_prefix(1);
        if (!fits(name)) continue;
        if (meaning.empty()) return Listing{.name = name};
        return Listing{meaning[0], role_named(meaning.substr(1)), name};
      }
    }
  }
  return std::nullopt;
}

class ArgumentParser {
 public:
  explicit ArgumentParser(Invocation& call) : call_(call), left_(call.arguments) {}

  void parse(bool ordered) {
    const Style style = call_.program.style;
    if (style == Style::tar && !left_.empty() && !left_[0].text.starts_with('-')) letters(take());
    while (!left_.empty()) {
      const std::string_view text = left_[0].text;
      const bool is_option = call_.dashes == nowhere && text.size() > 1 && text[0] == '-';
      if (!is_option && ordered) break;
      const bool after_unlisted = std::exchange(unlisted_, false);
      const Field& word = take();
      if (!is_option) {
        call_.operands.push_back(&word);
      } else if (text == "--") {
        call_.dashes = call_.operands.size();
      } else if (text[1] == '-' || style == Style::words || style == Style::ordered_words) {
        long_option(word);
      } else {
        letters(word);
      }
      call_.understood &= !is_option || word.known();
      call_.wants_help |= is_option && !after_unlisted && is_listed(text, "--help -help");
    }
    call_.wants_help |= call_.arguments.size() == 1 && call_.arguments[0].text == "-h";
    call_.rest = left_;
    call_.rest_may_be_value = unlisted_;
  }

 private:
  const Field& take() {
    const Field& word = left_[0];
    left_ = left_.subspan(1);
    return word;
  }

  void long_option(const Field& word) {
    std::string_view text = std::string_view(word.text).substr(word.text[1] == '-' ? 2 : 1);
    const bool attached = has_text(text, "=");
    const std::string_view name = take_until(text, '=');
    auto listing = find_listing(call_.program, true, [&](auto listed) { return listed == name; });
    if (!listing) {
      call_.understood = false;
      // Most programs take the start of a name for the name.
      listing = find_listing(call_.program, true, [&](std::string_view listed) {
        return name.size() > 1 && listed.starts_with(name);
      });
    }
    unlisted_ = !listing && !attached;
    if (!listing) return;
    call_.understood &= !attached || listing->form != ':';
    add("--" + std::string(listing->name), *listing, word,
        attached ? std::optional(text) : std::nullopt);
  }

  void letters(const Field& word) {
    const bool dashed = word.text.starts_with('-');
    call_.understood &= word.known() && !word.matched;
    for (std::string_view text = std::string_view(word.text).substr(dashed ? 1 : 0);
         !text.empty() && call_.options.size() < most_options;) {
      const char letter = text[0];
      const bool after_digit = text.size() < word.text.size() && is_digit(*(text.data() - 1));
      text.remove_prefix(1);
      const auto listing =
          find_listing(call_.program, false, [&](auto listed) { return listed[0] == letter; });
      call_.understood &= listing.has_value();
      unlisted_ = !listing && text.empty();
      if (!listing && letter == '=') return;
      if (!listing) continue;
      const bool attached = dashed && listing->form != ':' && !text.empty();
      // `head -5c x` takes no value, and some programs read `-f=x` as `-f x`.
      call_.understood &= !(after_digit && listing->form == '=') &&
                          !(attached && text[0] == '=' && listing->role != Role::text);
      add({'-', letter}, *listing, word, attached ? std::optional(text) : std::nullopt);
      if (attached) return;
    }
    call_.understood &= call_.options.size() < most_options;
  }

  void add(std::string name, const Listing& listing, const Field& word,
           std::optional<std::string_view> attached) {
    Option& option = call_.options.emplace_back(Option{std::move(name), listing.role, &word});
    call_.roles.set(static_cast<std::size_t>(listing.role));
    if (attached) {
      option.value = Field{.text = std::string(*attached), .value = word.value};
      call_.understood &= listing.role != Role::pair && listing.role != Role::named_file;
    } else if (listing.form == '=') {
      if (listing.role == Role::pair || listing.role == Role::named_file) take_value(option);
      take_value(option);
    }
  }

  void take_value(Option& option) {
    call_.understood &= !left_.empty();
    if (left_.empty()) return;
    const Field& value = option.value.emplace(take());
    const std::string_view text = value.text;
    // Should some version of the program want no value here, this must not be an option to it.
    const bool like_option = text.size() > 1 && text[0] == '-' && !is_digit(text[1]);
    const bool is_harmless = option.role == Role::pattern
                                 ? text != "--"
                                 : !like_option && value.value <= Field::Value::inert;
    call_.understood &= is_harmless && !value.splits && !value.matched && !value.found;
  }

  static constexpr std::size_t most_options = 4096;

  Invocation& call_;
  Fields left_;
  bool unlisted_ = false;  ///< The last word was an unlisted option, which may want a value.
};

}  // namespace

Role role_named(std::string_view name) {
  return name.empty() ? Role::text : enumerator_named<Role>(role_names, name).value();
}

const Option* Invocation::find(std::string_view names) const {
  const auto found = std::find_if(options.rbegin(), options.rend(), [&](const Option& option) {
    return is_listed(option.name, names);
  });
  return found == options.rend() ? nullptr : &*found;
}

const Option* Invocation::find(Role role) const {
  const auto found = std::ranges::find(options, role, &Option::role);
  return found == options.end() ? nullptr : &*found;
}

bool Invocation::has_only(std::string_view names) const {
  return std::ranges::all_of(options,
                             [&](const Option& option) { return is_listed(option.name, names); });
}

Invocation parse_arguments(const Program& program, const Field& verb, Fields arguments,
                           bool ordered) {
  Invocation call{program, verb, arguments};
  if (program.style == Style::own) return call;
  call.operands.reserve(arguments.size());
  ArgumentParser(call).parse(ordered);
  for (const Field& word : call.rest) call.operands.push_back(&word);
  return call;
}

}  // namespace autogate::policy::shell
