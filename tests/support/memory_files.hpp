#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policy/file_system.hpp"
#include "policy/path.hpp"

namespace autogate::test {

/// A file system in memory. Adding anything makes the directories above it too.
class MemoryFiles : public policy::FileSystem {
 public:
  MemoryFiles() { nodes_["/"] = {Type::directory, ""}; }

  MemoryFiles& file(const std::string& path, std::string text = "") {
    return add(path, {Type::file, std::move(text)});
  }
  MemoryFiles& directory(const std::string& path) { return add(path, {Type::directory, ""}); }
  MemoryFiles& symlink(const std::string& path, std::string target) {
    return add(path, {Type::symlink, std::move(target)});
  }

  [[nodiscard]] std::optional<std::string> resolve(std::string_view path) const override {
    return policy::follow_links(
        path, [this](const std::string& step) { return text_at(step, Type::symlink); });
  }

  [[nodiscard]] std::optional<std::vector<Entry>> list(std::string_view path) const override {
    const std::optional<std::string> real = resolve(path);
    if (!real || !text_at(*real, Type::directory)) return std::nullopt;
    const std::string prefix = policy::path_from(*real, "");
    std::vector<Entry> entries;
    for (auto node = nodes_.upper_bound(prefix);
         node != nodes_.end() && node->first.starts_with(prefix); ++node) {
      if (node->first.find('/', prefix.size()) != std::string::npos) continue;
      entries.push_back({node->first.substr(prefix.size()), node->second.type});
    }
    return entries;
  }

  [[nodiscard]] std::optional<std::string> read(std::string_view path) const override {
    const std::optional<std::string> real = resolve(path);
    return real ? text_at(*real, Type::file) : std::nullopt;
  }

 private:
  struct Node {
    Type type = Type::file;
    std::string text;  ///< A file's contents or a symlink's target.
  };

  MemoryFiles& add(const std::string& path, Node node) {
    for (auto slash = path.find('/', 1); slash != std::string::npos;
         slash = path.find('/', slash + 1)) {
      nodes_.try_emplace(path.substr(0, slash), Node{Type::directory, ""});
    }
    nodes_[path] = std::move(node);
    return *this;
  }

  [[nodiscard]] std::optional<std::string> text_at(const std::string& path, Type type) const {
    const auto node = nodes_.find(path);
    if (node == nodes_.end() || node->second.type != type) return std::nullopt;
    return node->second.text;
  }

  std::map<std::string, Node> nodes_;
};

}  // namespace autogate::test
