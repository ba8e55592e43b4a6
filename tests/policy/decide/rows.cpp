#include "tests/policy/decide/rows.hpp"

#include <map>
#include <memory>

#include <gtest/gtest.h>

#include "policy/text.hpp"

namespace autogate::policy::rows {
namespace {

Tool local_tool(std::string server, std::string name, ToolProfile profile) {
  return {.server = std::move(server),
          .name = std::move(name),
          .profile = std::move(profile),
          .shares_file_system = true,
          .base_directory = "/home/dev/project"};
}

std::map<std::string, Tool, std::less<>> plain_tools() {
  std::map<std::string, Tool, std::less<>> tools;
  const auto add = [&](const char* server, const char* name, ToolProfile profile) -> ToolProfile& {
    return (tools[name] = local_tool(server, name, std::move(profile))).profile;
  };
  const auto add_file_tool = [&](const char* name, Kind kind, Operation operation) -> ToolProfile& {
    return add("fs", name, {.kind = kind, .paths = {"path"}, .operation = operation});
  };
  add_file_tool("read", Kind::read, Operation::plain).known_arguments = {{"path"}};
  add_file_tool("list", Kind::read, Operation::list);
  add_file_tool("glob", Kind::read, Operation::glob).pattern = "glob";
  add_file_tool("write", Kind::write, Operation::plain);
  add_file_tool("edit", Kind::write, Operation::edit);
  add_file_tool("notebook", Kind::write, Operation::notebook);
  add_file_tool("move", Kind::write, Operation::move).paths.emplace_back("to");
  for (const auto& [name, reach] : {std::pair{"search", Effect::Reach::visible_tree},
                                    {"search_hidden", Effect::Reach::unignored_tree},
                                    {"search_all", Effect::Reach::whole_tree},
                                    {"search_links", Effect::Reach::linked_tree},
                                    {"diff", Effect::Reach::tracked_tree}}) {
    ToolProfile& profile = add_file_tool(name, Kind::read, Operation::search);
    profile.reach = reach;
    profile.pattern = "glob";
    profile.revisions = {"revision"};
  }
  add("sh", "bash", {.kind = Kind::shell, .command = "command", .cwd = "cwd"}).known_arguments = {
      {"command", "cwd"}};
  add("db", "query", {.kind = Kind::sql, .statement = "sql", .dialect = "postgres"});
  add("web", "fetch", {.kind = Kind::fetch, .url = "url"});
  add("web", "browse", {.kind = Kind::fetch, .url = "prompt"});
  add("web", "upload", {.paths = {"path"}});
  add("hub", "list_issues", {.kind = Kind::safe});
  add("hub", "merge", {});
  add("my.hub", "merge.all", {});
  add("crew", "spawn", {.kind = Kind::agent, .prompt = "prompt"});
  add("", "Agent", {.kind = Kind::agent, .prompt = "prompt"});
  add("", "Skill", {.subject = "skill"});
  add("", "web_search", {});
  add("", "apply_patch", {.kind = Kind::write, .patch = "patch"});
  return tools;
}

/// `remote_read`, `drifted_read` and `baseless_read` are variants of `read`.
Tool tool_called(std::string_view name) {
  static const auto tools = plain_tools();
  if (const auto found = tools.find(name); found != tools.end()) return found->second;
  Tool tool = tools.at(std::string(name.substr(name.find('_') + 1)));
  tool.drifted = name.starts_with("drifted");
  tool.shares_file_system = !name.starts_with("remote");
  if (!tool.drifted) tool.base_directory.reset();
  return tool;
}

std::string main_argument(const ToolProfile& profile) {
  if (!profile.paths.empty()) return profile.paths.front();
  return profile.command + profile.statement + profile.url + profile.prompt + profile.patch +
         profile.subject;
}

void expect_row(std::string_view rules, std::string_view call, std::string_view outcome, Mode mode,
                const FileSystem& files) {
  const Ruling ruling = decide(policy_of(rules), call_of(call), {.mode = mode}, files);
  EXPECT_EQ(outcome_of(ruling), outcome) << rules << " | " << call << " | " << ruling.reason;
}

}  // namespace

Call call_of(std::string_view written) {
  const std::size_t space = std::min(written.find(' '), written.size());
  const auto tool = std::make_shared<const Tool>(tool_called(written.substr(0, space)));
  if (space == written.size()) return {tool, Arguments()};
  const std::string_view rest = written.substr(space + 1);
  if (rest.starts_with("{\"")) return {tool, Arguments(std::string(rest))};
  boost::json::object arguments;
  arguments[main_argument(tool->profile)] = rest;
  return {tool, Arguments(print_json(arguments))};
}

Policy policy_of(std::string_view rules) {
  RuleTexts texts;
  const std::map<std::string_view, std::vector<std::string>*> lists{
      {"allow", &texts.allow},
      {"ask", &texts.ask},
      {"deny", &texts.deny},
      {"approver", &texts.approver_only}};
  while (!rules.empty()) {
    const std::string_view entry = rules.substr(0, rules.find(" + "));
    lists.at(entry.substr(0, entry.find(' ')))->emplace_back(entry.substr(entry.find(' ') + 1));
    rules.remove_prefix(std::min(entry.size() + 3, rules.size()));
  }
  const Places places = test::fixture_places();
  return {.places = places, .rules = RuleSet(texts, places)};
}

std::string outcome_of(const Ruling& ruling) {
  const std::map<std::pair<Verdict, Stage>, const char*> outcomes{
      {{Verdict::run, Stage::fast_path}, "fast"},
      {{Verdict::run, Stage::allow_rule}, "allowed"},
      {{Verdict::run, Stage::mode}, "mode run"},
      {{Verdict::refuse, Stage::deny_rule}, "denied"},
      {{Verdict::refuse, Stage::guard}, "guard"},
      {{Verdict::refuse, Stage::own_controls}, "own"},
      {{Verdict::refuse, Stage::mode}, "mode refuse"},
      {{Verdict::ask, Stage::ask_rule}, "asked"},
      {{Verdict::ask, Stage::external_write}, "external"},
      {{Verdict::ask, Stage::mode}, "mode ask"},
      {{Verdict::review, Stage::classifier_stage1}, "review"}};
  return outcomes.at({ruling.verdict, ruling.stage});
}

const test::MemoryFiles& project_files() {
  static const test::MemoryFiles files = [] {
    const std::string root = "/home/dev/project/";
    test::MemoryFiles made = test::fixture_files();
    made.file(root + ".env")
        .file(root + ".gitignore", "ignored/\n")
        .file(root + "ignored/credentials.json")
        .file(root + "private/plan.md")
        .file(root + "src/lib/util.c")
        .file(root + "src/main.c")
        .file(root + "tools/workflows/ci.yml")
        .file(root + "vendor/evil/HEAD")
        .directory(root + "sub")
        .symlink(root + "links/out", "/etc")
        .symlink(root + "links/env", "../.env")
        .symlink(root + "links/hooks", "../.git/hooks")
        .symlink(root + "links/plan", "../private/plan.md")
        .symlink(root + "links/src", "../src")
        .symlink(root + "links/deep", "../src/lib")
        .symlink(root + "links/dangling", "/home/dev/.profile")
        .symlink(root + "links/state", "/home/dev/.autogate")
        .symlink(root + "links/loop", "loop")
        .symlink(root + "twins/cafe\u0301", "../.env")
        .symlink("/mnt/project", "/home/dev/project");
    return made;
  }();
  return files;
}

Ruling ruling_on(std::string_view rules, std::string_view call, Mode mode) {
  return decide(policy_of(rules), call_of(call), {.mode = mode}, project_files());
}

void expect_rows(std::initializer_list<Row> table, Mode mode, const FileSystem& files) {
  for (const Row& row : table) expect_row(row.rules, row.call, row.outcome, mode, files);
}

void expect_each(std::string_view rules, std::string_view tool, std::string_view outcome,
                 std::initializer_list<const char*> subjects) {
  for (const char* subject : subjects) {
    expect_row(rules, std::string(tool) + " " + subject, outcome, Mode::automatic, project_files());
  }
}

}  // namespace autogate::policy::rows
