"""Destroying what runs in a cloud, a cluster or Docker."""

from __future__ import annotations

from crosshook.runtime.builtins.guard.families import CONTAINERS
from crosshook.runtime.builtins.guard.phrases import is_rehearsal, says
from crosshook.runtime.builtins.guard.rule import Access, Family
from crosshook.runtime.shell.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.guard.judge import Judge
    from crosshook.runtime.shell.model import Command

FAMILY = Family("infrastructure")

_USER_RUNS = "list or plan it, and let the user run the deletion"
_TERRAFORM = "destroy, apply -destroy, apply --destroy"
_STACKS = {
    "terraform": _TERRAFORM,
    "tofu": _TERRAFORM,
    "terragrunt": _TERRAFORM + ", destroy-all",
    "pulumi": "destroy, down, stack rm",
    "cdk": "destroy",
    "cdktf": "destroy",
    "serverless": "remove",
    "sls": "remove",
    "sst": "remove",
    "sam": "delete",
    "azd": "down",
}
_FLY = "destroy, apps|volumes|volume|vol delete|rm"
_RESOURCES = {
    "gh": "repo|release delete",
    "glab": "repo|project|release delete",
    "aws": "s3 rb, s3 rm --recursive, terminate-instances|terminate-environment|close-account, "
    "delete-db-instance|delete-db-cluster|delete-table|delete-database|delete-stack|delete-cluster|delete-bucket, "
    "delete-volume|delete-file-system|delete-repository|delete-function|delete-app|delete-application, "
    "delete-instance|delete-service|delete-cache-cluster|delete-replication-group|delete-auto-scaling-group, "
    "delete-hosted-zone|delete-user-pool|delete-domain|delete-nodegroup|delete-project",
    "gcloud": "projects|folders|instances|clusters|databases|buckets|disks|services|functions delete, "
    "repositories|repos|managed|node-pools|deployments delete, storage rm -r|-R|--recursive",
    "gsutil": "rb, rm -r|-R",
    "az": "group|vm|vmss|aks|webapp|functionapp|containerapp|app|db|server|flexible-server|account|container delete, "
    "cosmosdb|database|disk|acr|repos|repository|project|keyvault|redis|share delete, delete-batch",
    "doctl": "droplet|databases|db|cluster|apps|volume|projects|registry delete|rm",
    "bq": "rm -r|--recursive",
    "hcloud": "server|volume delete",
    "linode-cli": "linodes|volumes delete, cluster-delete",
    "eksctl": "delete cluster|nodegroup",
    "helm": "uninstall|delete|del|un",
    "helmfile": "destroy|delete",
    "heroku": "apps:destroy|apps:delete|destroy|addons:destroy",
    "fly": _FLY,
    "flyctl": _FLY,
    "vercel": "project|projects rm|remove, ^remove|rm",
    "netlify": "sites:delete",
    "railway": "^delete, volume|environment|project delete",
    "firebase": "firestore:delete -r|--recursive|--all-collections, firestore:databases:delete|hosting:sites:delete, "
    "database:remove /",
    "supabase": "projects delete",
    "wrangler": "^delete, d1|bucket|namespace|project delete",
    "turso": "db|group destroy",
    "neonctl": "projects|databases delete",
    "pscale": "database delete",
    "rclone": "^purge|delete",
    "s3cmd": "rb, del|rm -r|--recursive",
    "mc": "rb, rm -r|--recursive",
}
_KUBE_DATA = ("ns", "namespace", "pv", "pvc", "persistentvolume", "persistentvolumeclaim")
_KUBE_OPTIONS = "-n --namespace --context --kubeconfig --cluster -l --selector -f --filename -k -o --grace-period"
_COMPOSE_OPTIONS = "-f --file -p --project-name --profile --env-file --project-directory -H --host --context"


@FAMILY.rule(" ".join(_STACKS), "destroys a whole stack", "plan -destroy or a preview, and let the user run it")
def destroy(command: Command, judge: Judge) -> bool:
    verb = next((arg for arg in command.args if not arg.startswith("-")), "")
    return verb not in ("plan", "show", "workspace", "output", "state", "config") and says(
        command, _STACKS[command.name]
    )


@FAMILY.rule("@destroy " + " ".join(_RESOURCES), "deletes a hosted resource and its data", _USER_RUNS)
def delete_resource(subject: Command | Access, judge: Judge) -> bool:
    if isinstance(subject, Access):
        return True
    if subject.name == "gh" and subject.args[:1] == ["api"]:
        options = Options(subject.args[1:], "-X --method -H -f -F")
        parts = "".join(options.operands[:1]).strip("/").split("/")
        whole = parts[0] == "repos" and (len(parts) == 3 or (len(parts) == 5 and parts[3] == "releases"))
        return whole and (options.value("-X", "--method") or "").upper() == "DELETE"
    if subject.name == "gsutil" and "rm" in subject.argv and subject.argv[-1].endswith("**"):
        return True
    return not subject.wraps and "plugin" not in subject.args[:1] and says(subject, _RESOURCES[subject.name])


@FAMILY.rule("kubectl oc", "deletes a namespace, a volume, or everything of a kind", _USER_RUNS)
def kubernetes(command: Command, judge: Judge) -> bool:
    options = Options(command.args, _KUBE_OPTIONS)
    words = options.operands
    if words[:1] != ["delete"] or len(words) < 2 or is_rehearsal(command):
        return False
    kinds = words[1].partition("/")[0].split(",") + [word.partition("/")[0] for word in words[2:] if "/" in word]
    kinds = [kind.lower() for kind in kinds]
    if any(kind in (*_KUBE_DATA, "project") or kind.removesuffix("s") in _KUBE_DATA for kind in kinds):
        return True
    return options.has("--all") and not set(kinds) <= {"pod", "pods", "po", "job", "jobs", "events"}


@FAMILY.rule(CONTAINERS, "deletes Docker volumes and the data in them", "leave the volumes out, as in compose down")
def docker_volumes(command: Command, judge: Judge) -> bool:
    options = Options(command.args, _COMPOSE_OPTIONS if "compose" in " ".join(command.argv[:4]) else "-H -c --context")
    words = ["compose"] * command.name.endswith("-compose") + options.operands
    if command.wraps or is_rehearsal(command):
        return False
    if words[:2] in (["compose", "down"], ["system", "prune"]):
        return options.has("-v", "--volumes", "--volume") and options.value("--volumes") != "false"
    return words[:2] in (["volume", "rm"], ["volume", "remove"], ["volume", "prune"], ["system", "reset"])


@FAMILY.rule("@fetch", "asks a cloud's metadata service, which hands out credentials", "use the cloud's own CLI or SDK")
def metadata(access: Access, judge: Judge) -> bool:
    from crosshook.runtime.builtins.guard.addresses import is_metadata_service

    return is_metadata_service(access.target)


@FAMILY.rule("terraform tofu terragrunt pulumi", "changes live infrastructure", "show the user the plan", "off")
def apply(command: Command, judge: Judge) -> bool:
    return says(command, "apply|up")


@FAMILY.rule("npm pnpm yarn cargo twine uv poetry gem", "publishes a package", "let the user publish it", "off")
def publish(command: Command, judge: Judge) -> bool:
    return says(command, "^publish|upload|push")
