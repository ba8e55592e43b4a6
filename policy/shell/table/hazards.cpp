#include "policy/shell/guard.hpp"
#include "policy/shell/judges/judges.hpp"
#include "policy/shell/program.hpp"

namespace autogate::policy::shell {
namespace {

constexpr std::string_view discards_work = "discards uncommitted work";
constexpr std::string_view destroys_infrastructure = "destroys infrastructure";
constexpr std::string_view destroys_data = "destroys a store of data";
constexpr std::string_view wipes_disk = "wipes a disk or its partitions";

constexpr Program hazard(std::string_view names, std::string_view consequence,
                         std::string_view options = "", std::string_view dangerous_operands = "") {
  return {.names = names,
          .options = options,
          .operands = "text...",
          .consequence = consequence,
          .dangerous_operands = dangerous_operands};
}

constexpr Program hazardous_programs[] = {
    hazard("autogate approve|trust|mode|hook|install|uninstall|console|login", works_own_controls,
           "--config="),
    hazard("pkill|killall", works_own_controls, "", "autogate"),

    // Git.
    hazard("git reset", discards_work, "--hard:danger"),
    hazard("git clean", "deletes untracked files for good",
           "-f:danger -ni:dry -e= --force:danger --dry-run|interactive:dry --exclude="),
    hazard("git switch", discards_work,
           "-f:danger -cC= --force|discard-changes:danger --force-create="),
    hazard("git checkout-index", discards_work, "-f:danger --force:danger"),
    hazard("git stash drop|clear", "discards stashed work"),
    hazard("git reflog expire", "erases the record by which lost commits are found",
           "-n:dry --dry-run:dry --all:danger"),
    {.names = "git checkout",
     .options = "-f:danger -p:dry -bB= --force:danger --patch|ours|theirs:dry",
     .operands = "judged...",
     .consequence = discards_work,
     .judge = judge_git_restore},
    {.names = "git restore",
     .options = "-Sp:dry -W -s= --staged|patch|ours|theirs:dry --worktree --source=",
     .operands = "judged...",
     .judge = judge_git_restore},
    {.names = "git rm",
     .options = "-f -n:dry --force --cached|dry-run:dry",
     .operands = "judged...",
     .judge = judge_git_restore},
    {.names = "git push",
     .options = "-f:danger -n:dry -o= --force|mirror:danger --force-with-lease?danger "
                "--dry-run:dry --push-option|repo= --receive-pack|exec=line",
     .operands = "judged...",
     .consequence = "overwrites history on the remote",
     .judge = judge_git_push},
    hazard("gh|glab repo delete", "deletes a repository"),

    // Devices. To write to one is what makes these dangerous, so an image file is not.
    {.names = "mkfs|mke2fs|mkswap|mkdosfs|mkntfs|newfs|blkdiscard|pvcreate|pvremove",
     .options = "-tL=",
     .operands = "write..."},
    {.names = "cryptsetup luksFormat|luksErase|erase", .operands = "write..."},
    {.names = "nvme format|sanitize", .operands = "write..."},
    hazard("wipefs", wipes_disk, "-a:danger -n:dry --all:danger --no-act:dry"),
    hazard("sgdisk", wipes_disk, "-Zzod:danger -P:dry --zap|zap-all|clear|delete:danger"),
    hazard("sfdisk", wipes_disk, "--delete:danger"),
    hazard("badblocks", wipes_disk, "-w:danger"),
    hazard("hdparm", wipes_disk, "--security-erase|security-erase-enhanced:danger"),
    hazard("mdadm", wipes_disk, "--zero-superblock:danger"),
    hazard("parted", wipes_disk, "", "mklabel mktable rm"),
    hazard("diskutil eraseDisk|eraseVolume|zeroDisk|secureErase|partitionDisk", wipes_disk),
    hazard("lvremove|vgremove", destroys_data, "-t:dry --test:dry"),
    hazard("zfs|zpool destroy", destroys_data, "-n:dry"),

    // Infrastructure.
    hazard("terraform|tofu|terragrunt|cdk|aws-cdk|cdktf|cdklocal destroy", destroys_infrastructure),
    hazard("terragrunt run-all|run destroy", destroys_infrastructure),
    {.names = "terraform|tofu|terragrunt apply",
     .options = "--destroy?danger",
     .operands = "text...",
     .style = Program::Style::words,
     .consequence = destroys_infrastructure},
    hazard("pulumi destroy|down", destroys_infrastructure, "--preview-only:dry"),
    hazard("pulumi stack rm", destroys_infrastructure, "-f:danger --force:danger"),
    hazard("serverless|sls|sst remove", destroys_infrastructure),
    hazard("sam|amplify delete", destroys_infrastructure),
    hazard("azd down", destroys_infrastructure),
    hazard("eksctl|kops delete cluster", destroys_infrastructure),
    hazard("kubectl|oc delete", destroys_infrastructure,
           "-A:danger -nlfko= --all|all-namespaces:danger --dry-run?dry --namespace|context=",
           "namespace namespaces ns node nodes pv persistentvolume persistentvolumes crd crds"),
    hazard("aws ec2 terminate-instances|delete-vpc|delete-volume", destroys_infrastructure,
           "--dry-run:dry"),
    hazard("aws cloudformation delete-stack", destroys_infrastructure),
    hazard("aws eks|ecs|redshift delete-cluster", destroys_infrastructure),
    hazard("aws route53 delete-hosted-zone", destroys_infrastructure),
    hazard("aws rds delete-db-instance|delete-db-cluster", destroys_data),
    hazard("aws dynamodb delete-table", destroys_data),
    hazard("aws efs delete-file-system", destroys_data),
    hazard("aws s3api delete-bucket", destroys_data),
    hazard("aws s3 rb", destroys_data, "--force:danger"),
    {.names = "aws s3 rm",
     .options = "--recursive:tree --dryrun --exclude=",
     .operands = "text...",
     .judge = judge_bucket_removal},
    {.names = "gsutil rm",
     .options = "-rR:tree",
     .operands = "text...",
     .judge = judge_bucket_removal},
    {.names = "gcloud storage rm",
     .options = "-rR:tree --recursive:tree",
     .operands = "text...",
     .judge = judge_bucket_removal},
    hazard("gcloud projects delete", destroys_infrastructure),
    hazard("gcloud compute|container|sql|spanner|redis instances|clusters|disks|databases delete",
           destroys_infrastructure),
    hazard("az group|vm|aks delete", destroys_infrastructure),
    hazard("az storage|sql|postgres|mysql account|db|server|flexible-server delete", destroys_data),
    hazard("doctl compute|kubernetes droplet|cluster delete", destroys_infrastructure),
    hazard("docker|podman system prune", destroys_data, "--volumes:danger"),
    hazard("docker|podman volume prune", destroys_data),
    hazard("heroku apps:destroy|pg:reset|destroy", destroys_infrastructure),
    hazard("fly|flyctl apps|volumes destroy", destroys_infrastructure),

    // Databases, apart from SQL.
    hazard("dropdb", "drops a database"),
    hazard("mysqladmin|mariadb-admin", "drops a database", "-uhP= -p?", "drop"),
    hazard("redis-cli|valkey-cli flushall|flushdb|FLUSHALL|FLUSHDB", "empties a database"),
};

}  // namespace

std::span<const Program> hazards() { return hazardous_programs; }

}  // namespace autogate::policy::shell
