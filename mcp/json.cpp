#include "mcp/json.hpp"

#include <algorithm>
#include <charconv>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "mcp/json_text.hpp"

namespace autogate::mcp {

struct JsonSource {
  std::string text;
  std::vector<LongValue> long_values;
};

namespace {

/// Walks the keys and values inside a valid array or object.
class JsonParts {
 public:
  JsonParts(const JsonSource& source, std::string_view container)
      : source_(source), rest_(container.substr(1)) {}

  /// Empty at the end.
  std::string_view next() {
    while (rest_[0] == ',' || rest_[0] == ':' || rest_[0] == ' ' || rest_[0] == '\t') {
      rest_.remove_prefix(1);
    }
    if (rest_.size() == 1) return {};
    const std::string_view part = rest_.substr(0, next_length());
    rest_.remove_prefix(part.size());
    return part;
  }

 private:
  [[nodiscard]] std::size_t next_length() const {
    const auto offset = static_cast<std::size_t>(rest_.data() - source_.text.data());
    const auto known =
        std::ranges::lower_bound(source_.long_values, offset, {}, &LongValue::offset);
    const bool is_known = known != source_.long_values.end() && known->offset == offset;
    return is_known ? known->length : json_value_length(rest_);
  }

  const JsonSource& source_;
  std::string_view rest_;
};

std::string without_lone_surrogates(std::string_view text) {
  std::string plain;
  for (std::size_t quote = 0; (quote = text.find('"')) != std::string_view::npos;) {
    const std::string_view quoted = text.substr(quote, json_value_length(text.substr(quote)));
    plain += text.substr(0, quote);
    append_quoted(plain, unquote(quoted, LoneSurrogates::replace));
    text.remove_prefix(quote + quoted.size());
  }
  plain += text;
  return plain;
}

}  // namespace

Result<Json> Json::parse(std::string text, std::size_t max_depth) {
  JsonScan scan = scan_json(text, max_depth);
  if (scan.flaw != JsonScan::Flaw::none) return Failure{describe(scan, max_depth)};
  if (!is_utf8(text)) return Failure{"invalid JSON: the text is not UTF-8"};
  return scanned(std::move(text), std::move(scan));
}

Json Json::trusted(std::string text) { return scanned(std::move(text), {}); }

Json Json::scanned(std::string text, JsonScan scan) {
  auto source =
      std::make_shared<const JsonSource>(JsonSource{std::move(text), std::move(scan.long_values)});
  std::string_view value = source->text;
  while (value.front() == ' ' || value.front() == '\t') value.remove_prefix(1);
  while (value.back() == ' ' || value.back() == '\t') value.remove_suffix(1);
  return {std::move(source), value};
}

std::shared_ptr<const std::string> Json::owner() const {
  return {source_, source_ ? &source_->text : nullptr};
}

Json Json::of(const boost::json::value& value) {
  return trusted(repair_utf8(boost::json::serialize(value)));
}

Json Json::string(std::string_view text) {
  std::string quoted;
  quoted.reserve(text.size() + 2);
  append_quoted(quoted, text);
  return trusted(std::move(quoted));
}

Json Json::number(std::int64_t value) { return trusted(std::to_string(value)); }

Json Json::array(const std::vector<Json>& elements) {
  std::string text = "[";
  for (const Json& element : elements) {
    if (text.size() > 1) text += ',';
    text += element.text();
  }
  text += ']';
  return trusted(std::move(text));
}

std::optional<std::string> Json::as_string() const {
  if (!is_string()) return std::nullopt;
  return unquote(text_, LoneSurrogates::replace);
}

std::optional<std::int64_t> Json::as_integer() const {
  std::int64_t value = 0;
  const char* end = text_.data() + text_.size();
  const auto [stopped, error] = std::from_chars(text_.data(), end, value);
  if (error != std::errc() || stopped != end) return std::nullopt;
  return value;
}

std::vector<Json> Json::elements(std::size_t at_most) const {
  std::vector<Json> elements;
  if (!is_array()) return elements;
  JsonParts parts(*source_, text_);
  for (auto part = parts.next(); !part.empty() && elements.size() < at_most; part = parts.next()) {
    elements.push_back(Json(source_, part));
  }
  return elements;
}

boost::json::value Json::to_value() const {
  boost::json::parse_options options;
  options.max_depth = default_depth;
  boost::json::error_code error;
  boost::json::value value = boost::json::parse(text_, error, {}, options);
  if (!error) return value;
  return boost::json::parse(without_lone_surrogates(text_), error, {}, options);
}

Object::Object(const Json& json) {
  if (!json.is_object()) return;
  constexpr std::size_t usual_count = 4;
  JsonParts parts(*json.source_, json.text());
  for (auto key = parts.next(); !key.empty(); key = parts.next()) {
    if (members_.empty()) members_.reserve(usual_count);
    members_.push_back({unquote(key, LoneSurrogates::keep), Json(json.source_, parts.next())});
  }
}

const Json* Object::find(std::string_view key) const {
  const auto member = std::ranges::find(members_.rbegin(), members_.rend(), key, &Member::key);
  return member == members_.rend() ? nullptr : &member->value;
}

std::optional<std::string> Object::string_at(std::string_view key) const {
  const Json* value = find(key);
  return value != nullptr ? value->as_string() : std::nullopt;
}

Object Object::object_at(std::string_view key) const {
  const Json* value = find(key);
  return value != nullptr ? Object(*value) : Object();
}

std::optional<std::string> Object::repeated_key() const {
  constexpr std::size_t few = 8;
  if (members_.size() <= few) {
    for (const Member& member : members_) {
      if (find(member.key) != &member.value) return member.key;
    }
    return std::nullopt;
  }
  std::vector<std::string_view> keys;
  keys.reserve(members_.size());
  for (const Member& member : members_) keys.emplace_back(member.key);
  std::sort(keys.begin(), keys.end());
  const auto twin = std::adjacent_find(keys.begin(), keys.end());
  if (twin == keys.end()) return std::nullopt;
  return std::string(*twin);
}

void Object::set(std::string_view key, Json value) {
  const auto member = std::ranges::find(members_.rbegin(), members_.rend(), key, &Member::key);
  if (member == members_.rend()) {
    members_.push_back({std::string(key), std::move(value)});
  } else {
    member->value = std::move(value);
  }
}

std::optional<Json> Object::take(std::string_view key) {
  const Json* found = find(key);
  if (found == nullptr) return std::nullopt;
  Json value = *found;
  std::erase_if(members_, [key](const Member& member) { return member.key == key; });
  return value;
}

std::size_t Object::size_hint() const {
  constexpr std::size_t punctuation = 4;
  std::size_t size = 2;
  for (const auto& [key, value] : members_) size += key.size() + value.text().size() + punctuation;
  return size;
}

void Object::append_to(std::string& out) const {
  out += '{';
  for (const Member& member : members_) {
    if (&member != members_.data()) out += ',';
    append_quoted(out, member.key);
    out += ':';
    out += member.value.text();
  }
  out += '}';
}

Json Object::to_json() const {
  std::string text;
  text.reserve(size_hint());
  append_to(text);
  return Json::trusted(std::move(text));
}

}  // namespace autogate::mcp
