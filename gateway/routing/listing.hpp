#pragma once

#include <array>

#include "mcp/service.hpp"

// The four lists that a server can offer.
namespace autogate::routing {

enum class List { tools, prompts, resources, templates };

struct ListNames {
  std::string_view method;
  std::string_view member;      ///< Of the result.
  std::string_view capability;  ///< That a server declares it by.
  std::string_view identity;    ///< The member that tells entries apart.
};

inline constexpr std::array all_lists{List::tools, List::prompts, List::resources, List::templates};

[[nodiscard]] const ListNames& names_of(List list);
[[nodiscard]] std::optional<List> list_asked_by(std::string_view method);
[[nodiscard]] mcp::Notification change_of(List list);

using Entries = std::vector<mcp::Json>;

[[nodiscard]] Entries entries_in(const mcp::Object& result, List list);

/// Every page of a list, or an error once `patience` has run out. `service` outlives the task.
mcp::Task<std::variant<Entries, mcp::Error>> drain(mcp::Service& service, List list,
                                                   std::shared_ptr<mcp::Caller> caller,
                                                   mcp::Clock::duration patience);

}  // namespace autogate::routing
