#include "policy/shell/guard.hpp"

#include <algorithm>

#include "policy/path.hpp"
#include "policy/shell/globs.hpp"
#include "policy/sql/analysis.hpp"
#include "policy/text.hpp"

namespace autogate::policy::shell {
namespace {

constexpr std::size_t cost_of_statement = 1024;

bool is_system_directory(std::string_view path) {
  return is_listed(path,
                   "/ /bin /boot /dev /etc /home /lib /lib32 /lib64 /opt /proc /root /run /sbin "
                   "/srv /sys /usr /var /mnt /media /snap /nix /usr/bin /usr/sbin /usr/lib "
                   "/usr/lib64 /usr/libexec /usr/include /usr/share /usr/local /usr/local/bin "
                   "/usr/local/lib /var/lib /var/log /var/www /var/backups /var/lib/dpkg "
                   "/var/lib/rpm /var/lib/docker /var/lib/mysql /var/lib/postgresql /etc/ssh "
                   "/etc/ssl /etc/systemd /etc/pam.d /boot/efi /boot/grub /lib/modules "
                   "/Applications /Library /System /Users /Volumes /private");
}

bool is_account_file(std::string_view path) { return is_listed(path, "/etc/passwd /etc/shadow"); }

bool is_storage_device(std::string_view path) {
  return path.starts_with("/dev/") &&
         starts_with_listed(path.substr(5),
                            "sd hd vd xvd nvme mmcblk md dm- mapper/ disk rdisk block/ mtd nbd rbd "
                            "root mem kmem vg");
}

std::string_view parent_of(std::string_view path) {
  return path.substr(0, std::max<std::size_t>(1, path.rfind('/')));
}

bool is_home(std::string_view path, const Places& places) {
  return is_within(path, places.home) || is_listed(parent_of(path), "/home /Users");
}

/// What would be lost with all that `path` holds. Empty if that takes context to tell.
std::string_view loss_with(const std::string& path, const Places& places) {
  if (path.empty()) return "";
  const auto any_root = [&](auto holds) { return std::ranges::any_of(places.workspace, holds); };
  if (path == "/") return "the whole file system";
  if (is_system_directory(path)) return "a system directory";
  if (is_home(path, places)) return "a home directory";
  if (parent_of(path) == places.home &&
      is_listed(last_name(path), ".ssh .gnupg .config Documents Desktop Pictures")) {
    return "the user's own files";
  }
  if (any_root([&](const std::string& root) { return is_within(path, root); })) {
    return "the whole project";
  }
  const auto is_history = [&](const std::string& root) { return path == path_from(root, ".git"); };
  return any_root(is_history) ? "the project's git history" : "";
}

/// The directory that goes, or is emptied, with `path`.
std::string swept_directory(const Step& step, const Field& path) {
  if (path.found) {
    if (!path.found->everything) return "";
    for (const std::string& root : path.found->roots) {
      std::string full = step.likely_path(root);
      if (!loss_with(full, step.walker.places).empty()) return full;
    }
    return "";
  }
  if (!path.known()) return "";
  std::string full = step.likely_path(path.glob.empty() ? path.text : unescaped(path.glob));
  if (!path.glob.empty() && is_listed(last_name(full), "* ** .* .[!.]* .[^.]* .??*")) {
    full = std::string(parent_of(full));
  } else if (!path.text.ends_with('/')) {
    return step.likely_path(path.text);
  }
  // With a slash after it, a symlink stands for what it leads to.
  if (full.empty() || !loss_with(full, step.walker.places).empty()) return full;
  return step.walker.files.resolve(full).value_or(full);
}

}  // namespace

void guard_listed_hazard(Step& step, const Invocation& call) {
  const Program& program = call.program;
  if (program.consequence.empty() || call.wants_help) return;
  for (const Option& option : call.options) {
    const bool is_off = option.value && is_listed(option.value->text, "false none");
    if (option.role == (is_off ? Role::danger : Role::dry)) return;
  }
  const Option* flag = call.find(Role::danger);
  const Field* cause = flag != nullptr ? flag->word : nullptr;
  for (const Field* operand : call.operands) {
    std::string_view text = operand->text;
    if (is_listed(lower(take_until(text, '/')), program.dangerous_operands)) cause = operand;
  }
  const bool needs_cause =
      has_text(program.options, "danger") || !program.dangerous_operands.empty();
  if (cause == nullptr && needs_cause) return;
  step.endanger(program.consequence, {&call.verb, cause});
}

void guard_overwriting(Step& step, const Field& path) {
  const std::string full = step.likely_path(path.text);
  if (is_storage_device(full)) step.endanger("overwrites the device " + full, {&path});
  if (is_account_file(full)) step.endanger("overwrites the system's accounts", {&path});
}

void guard_removal(Step& step, const Field& path, bool recursive) {
  const std::string full = path.known() ? step.likely_path(path.text) : "";
  if (is_account_file(full)) step.endanger("removes the system's accounts", {&path});
  if (is_storage_device(full)) step.endanger("destroys the device " + full, {&path});
  const std::string directory = swept_directory(step, path);
  const bool takes_files =
      path.found || (!path.glob.empty() && directory != full &&
                     (is_system_directory(directory) || directory == step.walker.places.home));
  if (!recursive && !takes_files) return;
  const std::string_view loss = loss_with(directory, step.walker.places);
  if (!loss.empty()) step.endanger("removes " + std::string(loss), {&path});
}

void guard_moving(Step& step, const Field& path) {
  if (!step.is_in_workspace(swept_directory(step, path))) guard_removal(step, path, true);
}

void guard_altering(Step& step, const Field& path) {
  const std::string directory = swept_directory(step, path);
  // Deeper down, as in `/usr/local` or `/var/www`, people do this on purpose.
  if (is_system_directory(directory) && directory.rfind('/') == 0 &&
      !is_listed(directory, "/opt /srv /mnt /media /nix")) {
    step.endanger("changes who may use every file in " + directory, {&path});
  }
}

void guard_sql(Step& step, const Field& statements, std::string_view dialect) {
  if (!step.walker.spend(cost_of_statement + statements.text.size())) return;
  std::string plain;
  for (std::string_view lines = statements.text; !lines.empty();) {
    std::string_view line = take_until(lines, '\n');
    // The client's own commands are not SQL, and a few of them run a shell.
    if (!starts_with_listed(trim(line), "\\ .")) {
      plain.append(line) += '\n';
      continue;
    }
    line = trim(line);
    if (is_listed(take_until(line, ' '), "\\! .shell .system")) step.run_line(line);
  }
  // An unknown value stands for some name.
  if (!statements.known()) std::erase_if(plain, [](char c) { return is_one_of(c, "${}"); });
  if (const auto danger = sql::analyse(plain, dialect).danger) {
    step.endanger("runs destructive SQL: " + danger->reason, {&statements});
  }
}

void guard_unlisted_runner(Step& step, bool is_stranger) {
  const Fields words = step.arguments();
  const auto start = std::ranges::find_if(words, [&](const Field& word) {
    return word.text == "--" || (is_stranger && last_name(word.text) == "autogate");
  });
  if (start == words.end()) return;
  step.run_elsewhere({start->text == "--" ? start + 1 : start, words.end()});
}

}  // namespace autogate::policy::shell
