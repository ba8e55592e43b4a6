#include "policy/sql/reads.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>
#include <vector>

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <pg_query.h>

#include "policy/sql/lexer.hpp"
#include "policy/sql/names.hpp"
#include "policy/text.hpp"

namespace autogate::policy::sql {
namespace {

namespace json = boost::json;

// libpg_query recurses once for each level of its tree, without a check, and `1+1+…` is as deep as
// it is long. Each level takes a word or a symbol, so this many fit a stack of 512 KiB.
constexpr std::size_t most_nesting_tokens = 3000;
constexpr std::size_t deepest_tree = 200;

/// In the parser's JSON only the names of node types start with a capital.
constexpr auto reading_nodes = std::to_array<std::string_view>({
    "A_ArrayExpr",      "A_Const",          "A_Expr",        "A_Indices",   "A_Indirection",
    "A_Star",           "BoolExpr",         "Boolean",       "BooleanTest", "CaseExpr",
    "CaseWhen",         "CoalesceExpr",     "CollateClause", "ColumnDef",   "ColumnRef",
    "CommonTableExpr",  "DefElem",          "ExplainStmt",   "Float",       "FuncCall",
    "GroupingFunc",     "GroupingSet",      "Integer",       "JoinExpr",    "List",
    "MinMaxExpr",       "NamedArgExpr",     "NullTest",      "ParamRef",    "RangeFunction",
    "RangeSubselect",   "RangeTableSample", "RangeVar",      "ResTarget",   "RowExpr",
    "SQLValueFunction", "SelectStmt",       "SortBy",        "String",      "SubLink",
    "TypeCast",         "VariableShowStmt", "WindowDef",
});

bool is_shallow(std::string_view statements) {
  std::size_t nesting = 0;
  for (Lexer tokens(statements, {.postgres_quoting = true}); !tokens.done();) {
    const Token token = tokens.take();
    if (token.type == Token::Type::client_command) return false;
    if ((token.type == Token::Type::word || token.type == Token::Type::symbol) && !token.is(",")) {
      ++nesting;
    }
  }
  return nesting <= most_nesting_tokens;
}

/// Null if the text does not parse.
json::value parse_tree(const std::string& statements, json::storage_ptr memory) {
  const PgQueryParseResult parsed = pg_query_parse(statements.c_str());
  const std::string tree = parsed.error == nullptr ? parsed.parse_tree : "null";
  pg_query_free_parse_result(parsed);
  json::parse_options options;
  options.max_depth = deepest_tree;
  json::error_code too_deep;
  return json::parse(tree, too_deep, std::move(memory), options);
}

const json::value* node_at(const json::value& node, std::string_view pointer) {
  json::error_code absent;
  return node.find_pointer(pointer, absent);
}

std::string_view text_at(const json::value& node, std::string_view pointer) {
  const json::value* found = node_at(node, pointer);
  return found != nullptr && found->is_string() ? found->get_string() : std::string_view();
}

/// The names in a list, without its stars and subscripts.
std::vector<std::string_view> names_at(const json::value& node, std::string_view pointer) {
  std::vector<std::string_view> names;
  if (const json::value* list = node_at(node, pointer)) {
    for (const json::value& element : list->as_array()) {
      const std::string_view name = text_at(element, "/String/sval");
      if (!name.empty()) names.push_back(name);
    }
  }
  return names;
}

bool is_built_in(const std::vector<std::string_view>& name) {
  return name.size() <= 1 || (name.size() == 2 && name.front() == "pg_catalog");
}

class ReadCheck {
 public:
  explicit ReadCheck(FunctionTest is_harmless) : is_harmless_(is_harmless) {}

  bool passes(const json::value& statement) {
    return only_reads(statement) && std::ranges::none_of(fields_, [this](const Field& field) {
             return declared_.count(field) < function_aliases_.count(field.first) &&
                    !is_plain_field(field.second);
           });
  }

 private:
  using Field = std::pair<std::string_view, std::string_view>;

  bool only_reads(const json::value& value) {
    if (const json::array* list = value.if_array()) {
      return std::ranges::all_of(*list, [this](const auto& node) { return only_reads(node); });
    }
    if (!value.is_object()) return true;
    return std::ranges::all_of(value.get_object(), [this](const auto& member) {
      return permits(member.key(), member.value()) && only_reads(member.value());
    });
  }

  bool permits(std::string_view key, const json::value& node) {
    if (key == "intoClause") return false;
    if (lower(key.front()) == key.front()) return true;
    if (key == "FuncCall") return permits_call(node);
    if (key == "A_Expr") return is_built_in(names_at(node, "/name"));
    if (key == "SubLink") return is_built_in(names_at(node, "/operName"));
    if (key == "SortBy") return is_built_in(names_at(node, "/useOp"));
    if (key == "RangeVar") {
      return !is_guarded_relation(text_at(node, "/schemaname"), text_at(node, "/relname"));
    }
    if (key == "RangeTableSample") return is_built_in(names_at(node, "/method"));
    if (key == "VariableShowStmt") return !is_guarded_setting(lower(text_at(node, "/name")));
    if (key == "A_Indirection") {
      return std::ranges::all_of(names_at(node, "/indirection"), is_plain_field);
    }
    if (key == "RangeFunction") return note_function_alias(node);
    if (key == "ColumnRef") {
      const auto names = names_at(node, "/fields");
      if (names.size() == 2) fields_.emplace_back(names[0], names[1]);
    }
    return std::ranges::find(reading_nodes, key) != reading_nodes.end();
  }

  [[nodiscard]] bool permits_call(const json::value& call) const {
    const auto name = names_at(call, "/funcname");
    if (!is_built_in(name)) return false;
    if (name.back() != "current_setting") return is_harmless_(name.back());
    const std::string setting = lower(text_at(call, "/args/0/A_Const/sval/sval"));
    return !setting.empty() && !is_guarded_setting(setting);
  }

  /// `value.name` is the call `name(value)` when the value has no such field, which reaches
  /// functions like `pg_read_file`. These are the fields that harmless functions return.
  static bool is_plain_field(std::string_view name) {
    return name == "key" || name == "value" || name == "ordinality" || name == "name" ||
           name == "type" || name == "pk" || name == "notnull" || name == "dflt_value";
  }

  /// False for a cast or the like without an alias, whose name would be hard to predict.
  bool note_function_alias(const json::value& range) {
    std::string_view alias = text_at(range, "/alias/aliasname");
    if (alias.empty()) {
      const auto name = names_at(range, "/functions/0/List/items/0/FuncCall/funcname");
      if (name.empty()) return false;
      alias = name.back();
    }
    function_aliases_.insert(alias);
    if (node_at(range, "/alias/colnames") == nullptr) declared_.emplace(alias, alias);
    for (const auto column : names_at(range, "/alias/colnames")) declared_.emplace(alias, column);
    if (const json::value* columns = node_at(range, "/coldeflist")) {
      for (const json::value& column : columns->as_array()) {
        declared_.emplace(alias, text_at(column, "/ColumnDef/colname"));
      }
    }
    return true;
  }

  FunctionTest is_harmless_;
  std::multiset<std::string_view> function_aliases_;
  std::multiset<Field> declared_;
  std::vector<Field> fields_;
};

std::string_view transaction_step(const json::value& statement) {
  return text_at(statement, "/stmt/TransactionStmt/kind");
}

/// A lone `COMMIT` would commit earlier writes, and a lone `BEGIN` would swallow later ones.
bool is_whole_transaction(const json::array& statements) {
  const std::string_view first = transaction_step(statements.front());
  const std::string_view last = transaction_step(statements.back());
  return statements.size() > 2 && (first == "TRANS_STMT_BEGIN" || first == "TRANS_STMT_START") &&
         (last == "TRANS_STMT_COMMIT" || last == "TRANS_STMT_ROLLBACK") &&
         node_at(statements.back(), "/stmt/TransactionStmt/chain") == nullptr;
}

}  // namespace

bool parses_as_reads(const std::string& statements, FunctionTest is_harmless) {
  if (!is_shallow(statements)) return false;
  json::monotonic_resource memory;
  const json::value tree = parse_tree(statements, &memory);
  const json::value* list = node_at(tree, "/stmts");
  if (list == nullptr || list->as_array().empty()) return false;

  const json::array& parsed = list->as_array();
  const int frame = is_whole_transaction(parsed) ? 1 : 0;
  return std::all_of(parsed.begin() + frame, parsed.end() - frame,
                     [&](const json::value& one) { return ReadCheck(is_harmless).passes(one); });
}

}  // namespace autogate::policy::sql
