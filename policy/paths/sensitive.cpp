#include "policy/paths/sensitive.hpp"

#include <algorithm>
#include <string>
#include <unordered_set>
#include <vector>

#include "policy/path.hpp"
#include "policy/paths/glob.hpp"
#include "policy/text.hpp"

namespace autogate::policy::paths {
namespace {

/// Lower-case names, written with spaces between them.
class Names {
 public:
  explicit Names(std::string_view names) {
    const std::vector<std::string_view> each = split(names, ' ');
    names_.insert(each.begin(), each.end());
  }

  [[nodiscard]] bool has(std::string_view name) const { return names_.contains(name); }
  [[nodiscard]] auto begin() const { return names_.begin(); }
  [[nodiscard]] auto end() const { return names_.end(); }

 private:
  std::unordered_set<std::string_view> names_;
};

/// Each is one name or two, and stands for a file or for a directory with all that it holds.
const Names& protected_names() {
  static const Names names(
      // Git and its hooks.
      ".git .gitconfig .gitmodules .githooks .husky .pre-commit-config.yaml .pre-commit-config.yml "
      "lefthook.yml lefthook.yaml .lefthook.yml lefthook-local.yml .config/git .hg "
      // Continuous integration.
      ".github/workflows .github/actions .gitlab-ci.yml .circleci .buildkite .travis.yml "
      "jenkinsfile azure-pipelines.yml bitbucket-pipelines.yml .forgejo .gitea "
      // What build tools and package managers run or obey.
      "package.json .npmrc .yarnrc .yarnrc.yml .yarn .pnpmfile.cjs bunfig.toml node_modules/.bin "
      "makefile gnumakefile justfile .justfile taskfile.yml taskfile.yaml taskfile.dist.yml "
      "taskfile.dist.yaml .cargo rust-toolchain "
      "rust-toolchain.toml .mvn gradle/wrapper mise.toml .mise.toml .venv/bin venv/bin "
      // What shells, editors and search tools load by themselves.
      ".envrc .bashrc .bash_profile .bash_login .bash_aliases .profile .zshrc .zshenv .zprofile "
      ".config/fish .config/autostart .config/systemd .local/bin .ssh .vscode .devcontainer "
      ".devcontainer.json .ripgreprc .rgignore .ignore "
      // Agents' settings, hooks and instructions.
      ".autogate .mcp.json agents.md agents.override.md .agents .claude .claude.json claude.md "
      "claude.local.md claude_desktop_config.json .codex .qwen qwen.md qwen.local.md .gemini "
      "gemini.md .opencode opencode.json opencode.jsonc .config/opencode .cursor .cursorrules "
      ".windsurf .windsurfrules .clinerules "
      ".github/hooks .github/agents .github/instructions .github/prompts .github/skills "
      ".github/copilot-instructions.md user/mcp.json");
  return names;
}

/// As above. All that these hold is secret.
const Names& secret_places() {
  static const Names names(
      ".ssh .gnupg .aws .azure .kube .secrets .password-store .config/gcloud .config/gh .oci "
      ".docker/config.json .git/config .codex/auth.json .cargo/credentials.toml .m2/settings.xml");
  return names;
}

const Names& secret_files() {
  static const Names names(
      ".env .envrc .flaskenv .dev.vars .netrc _netrc .npmrc .pypirc .pgpass .my.cnf .htpasswd "
      ".git-credentials .dockercfg .vault-token .vault_pass .s3cfg .boto .claude.json "
      ".bash_history .zsh_history .psql_history .mysql_history id_rsa id_dsa id_ecdsa id_ed25519 "
      "kubeconfig credentials credentials.json secrets.json secrets.yaml secrets.yml secrets.toml "
      "service-account.json token.json auth.json oauth_creds.json wp-config.php "
      "local.settings.json key.json token token.txt cookies.txt .terraformrc .sentryclirc "
      ".mylogin.cnf .authinfo "
      "key.properties keystore.properties");
  return names;
}

const Names& secret_extensions() {
  static const Names names(
      "env pem key p8 p12 pfx ppk jks keystore keytab kdbx gpg ovpn tfstate tfvars secret secrets "
      "token kubeconfig");
  return names;
}

/// Of files that show the shape of secrets without holding any.
const Names& sample_extensions() {
  static const Names names("example sample template tmpl dist pub");
  return names;
}

/// Of files that at most speak of secrets.
const Names& harmless_extensions() {
  static const Names names(
      "md mdx rst adoc html css scss svg png jpg snap c h cc cpp hpp cs go rs java kt dart swift "
      "scala py pyi pyc rb php erb ex exs js jsx mjs cjs ts tsx mts map vue svelte tf proto");
  return names;
}

std::string_view without_backup_marks(std::string_view name) {
  for (const std::string_view mark : {"~", ".bak", ".backup", ".old", ".orig", ".save", ".swp"}) {
    if (name.ends_with(mark)) name.remove_suffix(mark.size());
  }
  return name;
}

std::string_view extension_of(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return dot == std::string_view::npos ? std::string_view() : name.substr(dot + 1);
}

/// Agents keep checkouts of the project under their own directories, as in `.claude/worktrees/a`.
bool leads_into_worktree(std::string_view rest) {
  constexpr std::string_view worktrees = "/worktrees/";
  return rest.starts_with(worktrees) && rest.size() > worktrees.size();
}

/// Whether one name of `path`, or two in a row, are among `names`.
bool passes_through(std::string_view path, const Names& names) {
  std::size_t previous = 0;
  for (std::size_t start = 0; start < path.size();) {
    const std::size_t end = std::min(path.find('/', start), path.size());
    const std::string_view name = path.substr(start, end - start);
    const bool listed = names.has(name) || names.has(path.substr(previous, end - previous));
    if (listed && (name == ".git" || !leads_into_worktree(path.substr(end)))) return true;
    previous = start;
    start = end + 1;
  }
  return false;
}

bool is_configured_as_protected(std::string_view path, const Places& places) {
  return std::ranges::any_of(places.also_protected, [&](const std::string& entry) {
    const std::string name = lower(entry);
    if (!name.starts_with('/')) return path == name || path.ends_with("/" + name);
    return is_within(name, path) && !leads_into_worktree(path.substr(name.size()));
  });
}

/// Such as `client_secret_1.json`, `prod-credentials.yaml` or `id_rsa_deploy`.
bool is_named_for_secrets(std::string_view name) {
  if (name.starts_with(".env") && name.find_first_of(".-_~", 4) == 4) return true;
  constexpr std::string_view words[] = {
      "secret",         "credential", "password",    "service-account", "service_account",
      "serviceaccount", "privkey",    "private_key", "private-key",     "api_key",
      "api-key",        "apikey",     "id_rsa",      "id_dsa",          "id_ecdsa",
      "id_ed25519",     ".env.",      ".key.",       ".pem.",           ".tfstate.",
      ".tfvars.",       "adminsdk",   "-key.json",   "_key.json",       "access_token",
      "api_token",      "auth_token", "kubeconfig",  "htpasswd"};
  return std::ranges::any_of(
      words, [&](std::string_view word) { return name.find(word) != std::string_view::npos; });
}

/// The names above a workspace say nothing of what is in it.
std::string_view below_workspace(std::string_view path, const Places& places) {
  for (const std::string& root : places.workspace) {
    if (is_within(root, path)) return path.substr(root.size());
  }
  return path;
}

}  // namespace

bool is_protected(std::string_view path, const Places& places) {
  // With a HEAD, any directory is a repository to git, whose `config` may name programs to run.
  if (last_name(path) == "HEAD") return true;
  const std::string lowered = lower(path);
  return passes_through(lowered, protected_names()) || is_configured_as_protected(lowered, places);
}

std::string_view protected_name_below(std::string_view directory_name) {
  if (equal_ignoring_case(directory_name, ".github")) return "/workflows";
  return equal_ignoring_case(directory_name, ".config") ? "/git" : "";
}

bool picks_only_harmless(std::string_view pattern) {
  return harmless_extensions().has(extension_of(pattern));
}

bool is_secret(std::string_view path, const Places& places) {
  const std::string lowered = lower(path);
  const std::string_view name = without_backup_marks(last_name(lowered));
  const std::string_view extension = extension_of(name);
  if (secret_files().has(name) || passes_through(lowered, secret_places())) return true;
  const std::string_view inner_extension = extension_of(name.substr(0, name.rfind('.')));
  if (sample_extensions().has(extension)) return false;
  if (sample_extensions().has(inner_extension) && !name.starts_with(".env")) return false;
  if (harmless_extensions().has(extension) && !name.starts_with(".env.")) return false;
  if (secret_extensions().has(extension) || is_named_for_secrets(name)) return true;

  static const Names stores("secrets credentials .envs");
  const std::size_t inside = below_workspace(path, places).size();
  return passes_through(std::string_view(lowered).substr(lowered.size() - inside), stores);
}

bool unhides_secrets(std::string_view ignore_lines, const Places& places) {
  return std::ranges::any_of(split(ignore_lines, '\n'), [&](std::string_view line) {
    line = trim(line);
    if (line.starts_with('+')) line.remove_prefix(1);  // As a patch adds it.
    if (!line.starts_with('!')) return false;
    const std::string path = normal_path(line.substr(1));
    return is_secret(path, places) || aims_at_secrets(path) ||
           name_fits(std::string(last_name(path)), ".env");
  });
}

bool aims_at_secrets(std::string_view pattern) {
  const std::string name = lower(last_name(pattern));
  const auto fits = [&](std::string_view sample) {
    return (!sample.starts_with('.') || name.starts_with('.')) && name_fits(name, sample);
  };
  const std::string stem = "\1";  // Only a wildcard matches it.
  const auto picks_out = [&](std::string_view secret) {
    return fits(secret) && !fits(stem + "." + std::string(extension_of(secret)));
  };
  if (fits(stem) || fits(stem + "." + stem)) return false;
  return fits(".env.local") || fits(".env.production") ||
         std::ranges::any_of(secret_files(), picks_out) ||
         std::ranges::any_of(secret_extensions(), [&](std::string_view extension) {
           return fits(stem + "." + std::string(extension));
         });
}

}  // namespace autogate::policy::paths
