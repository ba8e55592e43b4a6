#pragma once

#include "gateway/routing/catalogue.hpp"
#include "gateway/routing/scope.hpp"

namespace autogate::routing {

/// Something that a server has been asked for, and that several requests may wait on.
struct Inquiry {
  mcp::Signal done;
  std::optional<mcp::Error> error;
  mcp::Deadline finished{};
  /// The client has had its answer without this one, and must be told if it brings news.
  bool late = false;
};

/// One server as one client uses it: the link, and what the server has said of itself.
class Backend : public std::enable_shared_from_this<Backend> {
 public:
  using ToolEntry = std::shared_ptr<const CatalogueEntry>;

  [[nodiscard]] static std::shared_ptr<Backend> open(std::shared_ptr<const Scope> scope,
                                                     mcp::UpstreamOptions options, Shelf shelf);

  [[nodiscard]] const Shelf& shelf() const { return shelf_; }
  [[nodiscard]] const std::string& name() const { return shelf_.server.name; }
  [[nodiscard]] const std::string& key() const { return connection_key_; }
  /// For new settings under which the link stays.
  void reshelve(Shelf shelf);

  /// Each joins the inquiry that is under way, if there is one.
  [[nodiscard]] std::shared_ptr<Inquiry> inquire_description();
  [[nodiscard]] std::shared_ptr<Inquiry> inquire(List list);

  /// Empty until the server has answered.
  [[nodiscard]] const std::optional<mcp::Object>& description() const { return description_; }
  /// True while that is unknown, too.
  [[nodiscard]] bool may_offer(std::string_view capability) const;
  /// As of the last inquiry.
  [[nodiscard]] const Entries& entries(List list) const;
  [[nodiscard]] const std::vector<ToolEntry>& tools() const { return tools_; }

  /// A tool whose definition is known and current; null does not mean that there is none.
  [[nodiscard]] ToolEntry known_tool(const std::string& listed_name) const;
  /// Asks the server again. Null if it has no such tool, and the call is not for it to refuse.
  mcp::Task<std::variant<ToolEntry, mcp::Error>> find_tool(std::string listed_name,
                                                           std::stop_token stop);
  /// Takes in a page of tools that is on its way to the client, so that calls are judged by the
  /// definitions that the client saw.
  mcp::Task<std::vector<ToolEntry>> learn_tools(Entries page, bool whole_list);

  /// Its questions reach `caller` with the server's name on them.
  mcp::Task<mcp::Reply> forward(mcp::Request request, std::shared_ptr<mcp::Caller> caller,
                                std::stop_token stop);
  void notify(mcp::Notification notification) { upstream_->notify(std::move(notification)); }
  mcp::Task<> close();

 private:
  class Standing;

  Backend(std::shared_ptr<const Scope> scope, Shelf shelf);

  mcp::Task<> fetch_description(std::shared_ptr<Backend> self, std::shared_ptr<Inquiry> inquiry);
  mcp::Task<> fetch_list(std::shared_ptr<Backend> self, List list,
                         std::shared_ptr<Inquiry> inquiry);
  mcp::Task<std::variant<Entries, mcp::Error>> read_list(List list);
  mcp::Task<> announce_tools();
  void outdate_tools();
  /// Counts the server's process against its principal, before the first use starts it.
  [[nodiscard]] std::optional<mcp::Error> claim_process();
  mcp::Task<std::optional<mcp::Error>> relist_lone_tools(std::stop_token stop);

  std::shared_ptr<const Scope> scope_;
  Shelf shelf_;
  std::string connection_key_;
  std::shared_ptr<mcp::Caller> standing_;
  std::shared_ptr<mcp::Service> upstream_;

  std::optional<mcp::Object> description_;
  std::shared_ptr<Inquiry> describing_;
  std::array<Entries, all_lists.size()> lists_;
  std::array<std::shared_ptr<Inquiry>, all_lists.size()> listing_;

  std::vector<ToolEntry> tools_;
  std::unordered_map<std::string, ToolEntry> current_tools_;  ///< By listed name.
  unsigned tool_changes_ = 0;
  bool ignores_listing_ = false;
  bool needs_claim_ = false;
  mcp::Quota::Share process_;
  bool closed_ = false;
};

/// Waits for an inquiry, and gives its error if it has one.
mcp::Task<std::optional<mcp::Error>> outcome_of(std::shared_ptr<Inquiry> inquiry,
                                                std::stop_token stop);

}  // namespace autogate::routing
