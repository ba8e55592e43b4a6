#include "policy/arguments.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/serialize.hpp>

#include "policy/text.hpp"

namespace autogate::policy {
namespace {

constexpr std::size_t deepest_arguments = 1024;

/// Packs the small parts of a large tree into blocks, which go back to the system with it. From the
/// heap they would take a third more, and would still be resident when the result arrives.
class PackedParts final : public boost::json::memory_resource {
  static constexpr std::size_t largest_packed = 512;

  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    return bytes <= largest_packed ? blocks_.allocate(bytes, alignment) : ::operator new(bytes);
  }
  void do_deallocate(void* part, std::size_t bytes, std::size_t /*alignment*/) override {
    if (bytes > largest_packed) ::operator delete(part);
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  boost::json::monotonic_resource blocks_;
};

boost::json::storage_ptr storage_for(std::string_view text) {
  constexpr std::size_t large = std::size_t{1} << 20U;
  return text.size() < large ? boost::json::storage_ptr()
                             : boost::json::make_shared_resource<PackedParts>();
}

/// Builds the tree for Boost's parser, whose own builder lets the last of two equal keys win,
/// copies long strings twice and forgets how numbers were written.
class ArgumentsBuilder {
  using Text = boost::json::string_view;
  using Error = boost::json::error_code;

 public:
  static constexpr std::size_t max_object_size = boost::json::object::max_size();
  static constexpr std::size_t max_array_size = boost::json::array::max_size();
  static constexpr std::size_t max_key_size = boost::json::string::max_size();
  static constexpr std::size_t max_string_size = boost::json::string::max_size();

  explicit ArgumentsBuilder(const boost::json::storage_ptr& storage)
      : root(storage), string_(storage) {}

  boost::json::value root;
  std::vector<std::string_view> doubles;  ///< Parts of the text, in document order.

  bool on_object_begin(Error&) {
    return open(boost::json::object(size_of_last_row(), root.storage()));
  }
  bool on_array_begin(Error&) { return open(boost::json::array(root.storage())); }
  bool on_object_end(std::size_t, Error&) { return close(); }
  bool on_array_end(std::size_t, Error&) { return close(); }
  bool on_key_part(Text part, std::size_t, Error&) { return extend(key_, part); }
  bool on_key(Text part, std::size_t, Error&) { return extend(key_, part); }
  bool on_string_part(Text part, std::size_t, Error&) { return extend(string_, part); }
  bool on_string(Text part, std::size_t, Error&) {
    return extend(string_, part) &&
           add(std::exchange(string_, boost::json::string(root.storage())));
  }
  bool on_int64(std::int64_t number, Text, Error&) { return add(number); }
  bool on_uint64(std::uint64_t number, Text, Error&) { return add(number); }
  bool on_double(double number, Text written, Error&) {
    std::from_chars(written.begin(), written.end(), number);  // Boost's own rounding is inexact.
    doubles.emplace_back(written.data(), written.size());
    return add(number);
  }
  bool on_bool(bool truth, Error&) { return add(truth); }
  bool on_null(Error&) { return add(nullptr); }

  // The text comes in one piece, and without comments.
  static bool on_document_begin(Error&) { return true; }
  static bool on_document_end(Error&) { return true; }
  static bool on_number_part(Text, Error&) { return true; }
  static bool on_comment_part(Text, Error&) { return true; }
  static bool on_comment(Text, Error&) { return true; }

 private:
  static bool extend(boost::json::string& text, Text part) {
    text.append(part);
    return true;
  }

  /// Rows are alike as a rule, and an object that grows to its size wastes up to a third of it.
  [[nodiscard]] std::size_t size_of_last_row() const {
    const boost::json::array* rows = open_.empty() ? nullptr : open_.back()->if_array();
    if (rows == nullptr || rows->empty() || !rows->back().is_object()) return 0;
    return rows->back().get_object().size();
  }

  boost::json::value& place(boost::json::value value) {
    if (open_.empty()) return root = std::move(value);
    if (auto* array = open_.back()->if_array()) return array->emplace_back(std::move(value));
    const auto [member, is_new] = open_.back()->get_object().emplace(key_, std::move(value));
    if (!is_new) {
      throw BadArguments("the arguments have the duplicate key \"" + printable(shorten(key_, 80)) +
                         "\"");
    }
    key_.clear();
    return member->value();
  }

  bool add(boost::json::value value) {
    place(std::move(value));
    return true;
  }

  bool open(boost::json::value container) {
    open_.push_back(&place(std::move(container)));
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  std::vector<boost::json::value*> open_;
  boost::json::string key_;
  boost::json::string string_;
};

/// The UTF-16 unit of the `\uXXXX` that `text` has at `at`, or 0.
unsigned escaped_unit(std::string_view text, std::size_t at) {
  unsigned unit = 0;
  if (at + 6 <= text.size() && text.substr(at, 2) == "\\u") {
    std::from_chars(text.data() + at + 2, text.data() + at + 6, unit, 16);
  }
  return unit;
}

/// JavaScript sends half of a surrogate pair when it cuts a string there, and Boost refuses that.
/// Each becomes U+FFFD, as it does in servers. Empty if there is none.
std::optional<std::string> without_lone_surrogates(std::string_view text) {
  std::optional<std::string> mended;
  for (std::size_t at = text.find('\\'); at != std::string_view::npos;
       at = text.find('\\', at + 2)) {
    const unsigned half = escaped_unit(text, at) & 0xFC00U;
    if (half == 0xD800 && (escaped_unit(text, at + 6) & 0xFC00U) == 0xDC00) {
      at += 6;
    } else if (half == 0xD800 || half == 0xDC00) {
      if (!mended) mended = text;
      mended->replace(at + 2, 4, "fffd");
    }
  }
  return mended;
}

class CanonicalPrinter {
 public:
  CanonicalPrinter(const boost::json::value& root, const std::vector<std::string_view>& doubles) {
    if (!doubles.empty()) find_doubles(root, doubles);
    print(root);
  }

  std::string out;

 private:
  void find_doubles(const boost::json::value& value, const std::vector<std::string_view>& doubles) {
    if (const auto* object = value.if_object()) {
      for (const auto& member : *object) find_doubles(member.value(), doubles);
    } else if (const auto* array = value.if_array()) {
      for (const auto& element : *array) find_doubles(element, doubles);
    } else if (value.is_double()) {
      written_.emplace(&value, doubles[written_.size()]);
    }
  }

  void print(const boost::json::value& value) {
    if (const auto* object = value.if_object()) {
      print_sorted(*object);
    } else if (const auto* array = value.if_array()) {
      out += '[';
      for (const auto& element : *array) {
        if (&element != array->begin()) out += ',';
        print(element);
      }
      out += ']';
    } else if (value.is_double()) {
      out += written_.at(&value);
    } else {
      out += boost::json::serialize(value);
    }
  }

  void print_sorted(const boost::json::object& object) {
    std::vector<const boost::json::key_value_pair*> members;
    members.reserve(object.size());
    for (const auto& member : object) members.push_back(&member);
    std::ranges::sort(members, {}, [](const auto* one) { return std::string_view(one->key()); });
    out += '{';
    for (const auto* member : members) {
      if (member != members.front()) out += ',';
      out.append(boost::json::serialize(member->key())).append(":");
      print(member->value());
    }
    out += '}';
  }

  std::unordered_map<const boost::json::value*, std::string_view> written_;
};

}  // namespace

struct Arguments::Parsed {
  std::shared_ptr<const std::string> owner;
  std::string_view text;
  boost::json::value root;
  std::vector<std::string_view> doubles;
  bool mended = false;

  Parsed(std::string_view whole, std::shared_ptr<const std::string> keeper)
      : owner(std::move(keeper)), text(whole), root(storage_for(whole)) {
    const std::optional<std::string> copy = without_lone_surrogates(text);
    mended = copy.has_value();
    const std::string_view source = copy ? std::string_view(*copy) : text;

    boost::json::basic_parser<ArgumentsBuilder> parser({.max_depth = deepest_arguments},
                                                       root.storage());
    boost::json::error_code error;
    const std::size_t used = parser.write_some(false, source.data(), source.size(), error);
    if (!error && used < source.size()) error = boost::json::error::extra_data;
    if (error) throw BadArguments("the arguments are not valid JSON: " + error.message());
    root = std::move(parser.handler().root);
    if (!mended) doubles = std::move(parser.handler().doubles);
    if (!root.is_object()) throw BadArguments("the arguments are not a JSON object");
  }
};

Arguments::Arguments() {
  static const auto none = std::make_shared<const Parsed>("{}", nullptr);
  parsed_ = none;
}

Arguments::Arguments(std::string text) {
  const auto owner = std::make_shared<const std::string>(std::move(text));
  parsed_ = std::make_shared<const Parsed>(*owner, owner);
}

Arguments::Arguments(std::string_view text, std::shared_ptr<const std::string> owner)
    : parsed_(std::make_shared<const Parsed>(text, std::move(owner))) {}

std::string_view Arguments::text() const { return parsed_->text; }

const boost::json::object& Arguments::tree() const { return parsed_->root.get_object(); }

std::string Arguments::canonical() const {
  if (parsed_->mended) return std::string(parsed_->text);  // The tree no longer tells them apart.
  return CanonicalPrinter(parsed_->root, parsed_->doubles).out;
}

}  // namespace autogate::policy
