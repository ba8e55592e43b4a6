#include <algorithm>
#include <map>

#include "gateway/clients/edit/layout.hpp"
#include "policy/text.hpp"

namespace autogate::clients::edit {
namespace {

/// A value to add to a container, with its key if that is an object.
struct Item {
  std::string key;  ///< As printed.
  const json::value* value = nullptr;
};

/// Which of `all` are left over once `some` are found in it, in order. Empty if they are not.
std::optional<std::vector<bool>> surplus(const json::array& all, const json::array& some) {
  std::vector<bool> extra(all.size(), true);
  std::size_t left = some.size();
  for (std::size_t at = all.size(); at > 0 && left > 0; --at) {
    if (all[at - 1] != some[left - 1]) continue;
    extra[at - 1] = false;
    --left;
  }
  return left == 0 ? std::optional(extra) : std::nullopt;
}

/// One round of splices. In a round, a container either gains items or loses them, so that no two
/// splices compete for a comma.
class Round {
 public:
  Round(std::string_view text, Syntax syntax, const Node& root)
      : text_(text), layout_(text, syntax, root) {}

  void change(const Node& node, const json::value& now, const json::value& wanted) {
    if (now == wanted) return;
    const bool same_kind = now.is_structured() && now.kind() == wanted.kind();
    if (same_kind && now.is_object()) {
      change_object(node, now.get_object(), wanted);
    } else if (same_kind && !is_section(node)) {
      change_array(node, now.get_array(), wanted);
    } else if (!is_section(node)) {
      replace(node, wanted);
    }
  }

  [[nodiscard]] std::string result() {
    std::ranges::stable_sort(splices_, {}, &Splice::begin);
    std::string text;
    std::size_t copied = 0;
    for (const Splice& splice : splices_) {
      if (splice.begin > copied) text.append(text_.substr(copied, splice.begin - copied));
      text.append(splice.text);
      copied = std::max(copied, splice.end);
    }
    return text.append(text_.substr(copied));
  }

 private:
  struct Splice {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::string text;
  };

  void insert(std::size_t at, std::string text) { splices_.push_back({at, at, std::move(text)}); }
  void cut(std::size_t begin, std::size_t end) { splices_.push_back({begin, end, ""}); }

  void replace(const Node& node, const json::value& wanted) {
    splices_.push_back(
        {node.begin, node.end, layout_.print(wanted, layout_.indent_before(node.start))});
  }

  void change_object(const Node& node, const json::object& now, const json::value& wanted) {
    const json::object& members = wanted.get_object();
    std::map<std::string_view, const Node*> last_of_key;
    std::vector<bool> unwanted;
    for (const Node& child : node.children) {
      last_of_key[child.key] = &child;
      unwanted.push_back(!members.contains(child.key));
    }
    std::vector<Item> added;
    for (const auto& [key, value] : members) {
      if (const json::value* old = now.if_contains(key)) {
        change(*last_of_key.at(key), *old, value);
      } else {
        added.push_back({layout_.print_key(key), &value});
      }
    }
    if (is_section(node)) {
      added.empty() ? remove_lines(node, unwanted) : append_lines(node, added);
    } else {
      added.empty() ? remove(node, unwanted) : append(node, added, wanted);
    }
  }

  void change_array(const Node& node, const json::array& now, const json::value& wanted) {
    const json::array& elements = wanted.get_array();
    if (const auto unwanted = surplus(now, elements)) return remove(node, *unwanted);
    if (const auto added = surplus(elements, now)) return add_elements(node, *added, wanted);
    // The ends are what stay alike in a command line; the next round sees to the length.
    const std::size_t common = std::min(now.size(), elements.size());
    for (std::size_t back = 1; back <= common; ++back) {
      const std::size_t at = now.size() - back;
      change(node.children[at], now[at], elements[elements.size() - back]);
    }
  }

  void add_elements(const Node& node, const std::vector<bool>& added, const json::value& wanted) {
    std::vector<Item> waiting;
    auto next = node.children.begin();
    for (std::size_t at = 0; at < added.size(); ++at) {
      if (added[at]) {
        waiting.push_back({"", &wanted.get_array()[at]});
        continue;
      }
      if (!waiting.empty()) insert(next->start, print(waiting, *next) + "," + gap_before(*next));
      waiting.clear();
      ++next;
    }
    if (!waiting.empty()) append(node, waiting, wanted);
  }

  [[nodiscard]] std::string gap_before(const Node& sibling) const {
    const std::optional<std::string> indent = layout_.indent_before(sibling.start);
    return indent ? layout_.newline() + *indent : " ";
  }

  [[nodiscard]] std::string print(const std::vector<Item>& items, const Node& sibling) const {
    std::vector<std::string> texts;
    texts.reserve(items.size());
    for (const Item& item : items) {
      texts.push_back(item.key + layout_.print(*item.value, layout_.indent_before(sibling.start)));
    }
    return policy::join(texts, "," + gap_before(sibling));
  }

  [[nodiscard]] std::optional<std::size_t> comma_after(const Node& child) const {
    const std::size_t next = next_token(text_, child.end);
    return text_.substr(next).starts_with(',') ? std::optional(next) : std::nullopt;
  }

  [[nodiscard]] bool ends_line(std::size_t at) const {
    return at == text_.size() || text_[at] == '\r' || text_[at] == '\n';
  }

  /// A comment at the end of a line stays with what it is about.
  [[nodiscard]] std::size_t after_remark(std::size_t at) const {
    const std::size_t end = layout_.after_spaces(skip_comment(text_, layout_.after_spaces(at)));
    return ends_line(end) ? end : at;
  }

  void append(const Node& node, const std::vector<Item>& items, const json::value& wanted) {
    if (node.children.empty()) {
      const bool blank =
          policy::trim(text_.substr(node.begin + 1, node.end - node.begin - 2)).empty();
      return blank ? replace(node, wanted) : insert(node.begin + 1, print(items, node));
    }
    const Node& last = node.children.back();
    const std::string text = gap_before(last) + print(items, last);
    if (!layout_.indent_before(last.start)) return insert(last.end, "," + text);
    if (const auto comma = comma_after(last)) return insert(after_remark(*comma + 1), text + ",");
    insert(last.end, ",");
    insert(after_remark(last.end), text);
  }

  /// Takes the whole line if nothing else is on it.
  void cut_item(std::size_t begin, std::size_t end) {
    if (layout_.indent_before(begin) && ends_line(layout_.after_spaces(end))) {
      return cut(layout_.line_start(begin), layout_.next_line(end));
    }
    cut(begin, end);
  }

  void remove(const Node& node, const std::vector<bool>& unwanted) {
    const Node* last_kept = nullptr;
    for (std::size_t at = 0; at < unwanted.size(); ++at) {
      const Node& child = node.children[at];
      if (!unwanted[at]) {
        last_kept = &child;
      } else if (const auto comma = comma_after(child)) {
        cut_item(child.start, layout_.after_spaces(*comma + 1));
      } else {
        cut_item(child.start, child.end);
        if (last_kept != nullptr) cut_comma(*last_kept);
      }
    }
  }

  void cut_comma(const Node& child) {
    const std::optional<std::size_t> comma = comma_after(child);
    if (!comma) return;
    const std::size_t next = layout_.after_spaces(*comma + 1);
    cut(*comma, skip_comment(text_, next) == next ? next : *comma + 1);
  }

  /// A new line starts as its neighbour does, which carries over a dotted key's first parts.
  void append_lines(const Node& section, const std::vector<Item>& items) {
    const auto last =
        std::find_if_not(section.children.rbegin(), section.children.rend(), is_section);
    const bool has_neighbour = last != section.children.rend();
    const std::size_t key = has_neighbour ? last->start : layout_.line_start(section.start);
    const std::size_t start = layout_.line_start(key);
    const std::string opening = layout_.newline() + std::string(text_.substr(start, key - start));
    for (const Item& item : items) {
      insert(layout_.line_end(has_neighbour ? last->end : section.start),
             opening + item.key + layout_.print(*item.value, std::nullopt));
    }
  }

  void remove_lines(const Node& section, const std::vector<bool>& unwanted) {
    for (std::size_t at = 0; at < unwanted.size(); ++at) {
      if (unwanted[at]) cut_lines(section.children[at]);
    }
  }

  void cut_lines(const Node& node) {
    const std::size_t first = layout_.after_spaces(layout_.line_start(node.start));
    if (!is_section(node)) return cut_item(first, layout_.after_spaces(node.end));
    if (text_.substr(first).starts_with('[')) cut_item(first, layout_.line_end(first));
    for (const Node& child : node.children) cut_lines(child);
  }

  std::string_view text_;
  Layout layout_;
  std::vector<Splice> splices_;
};

}  // namespace

std::string rewrite(std::string text, Syntax syntax, const json::value& wanted) {
  if (read(text, syntax) == wanted) return text;
  if (const Node root = parse(text, syntax); root.type == Node::Type::null) {
    const Layout layout(text, syntax, root);
    const bool line_is_open = layout.line_start(text.size()) < text.size();
    return text + (line_is_open ? layout.newline() : "") + layout.print(wanted, "") +
           layout.newline();
  }
  // Nothing is returned that does not read back as it should.
  constexpr int most_rounds = 6;
  try {
    for (int count = 0; count < most_rounds; ++count) {
      const Node root = parse(text, syntax);
      const json::value now = root.to_value();
      if (now == wanted) return text;
      Round round(text, syntax, root);
      round.change(root, now, wanted);
      text = round.result();
    }
  } catch (const Unreadable&) {
    // The fault is in our splice, so its position would mean nothing to the user.
  }
  throw std::runtime_error("it is laid out in a way that autogate cannot edit safely");
}

}  // namespace autogate::clients::edit
