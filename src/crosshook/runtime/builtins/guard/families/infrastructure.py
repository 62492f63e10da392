"""Destroying what runs in a cloud, a cluster or Docker."""

from __future__ import annotations

from crosshook.runtime.builtins.guard.families import Family
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.builtins.guard.phrases import is_rehearsal, says
from crosshook.runtime.effects.shell.model import SimpleCommand, is_known
from crosshook.runtime.effects.shell.options import Options, names
from crosshook.runtime.effects.survey import Access
from crosshook.runtime.matching.remote import hosts_of

FAMILY = Family("infrastructure")

CONTAINERS = "docker docker-compose podman podman-compose nerdctl"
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
    "delete-hosted-zone|delete-user-pool|delete-domain|delete-nodegroup|delete-project, "
    "delete-queue|purge-queue|delete-secret|delete-log-group|delete-snapshot|delete-db-snapshot|schedule-key-deletion",
    "gcloud": "projects|folders|instances|clusters|databases|buckets|disks|services|functions delete, "
    "repositories|repos|managed|node-pools|deployments|secrets|snapshots|backups delete, storage rm -r|-R|--recursive",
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
    "database:remove /, projects:delete|functions:delete|apphosting:backends:delete",
    "supabase": "projects|functions|branches delete",
    "wrangler": "^delete, d1|bucket|namespace|kv:namespace|project|queues delete",
    "turso": "db|group destroy",
    "neonctl": "projects|databases delete",
    "pscale": "database delete",
    "rclone": "^purge|delete",
    "azcopy": "remove|rm --recursive",
    "s3cmd": "rb, del|rm -r|--recursive",
    "mc": "rb, rm -r|--recursive",
}
# Clouds name more kinds than any list could, so for these the verb is enough.
_CLOUDS = (
    "aws az gcloud doctl hcloud linode-cli oci scw vultr-cli civo exo openstack ibmcloud yc aliyun auth0 databricks "
    "argocd"
)
_CLOUD_VERBS = ("delete", "destroy", "purge", "terminate")
# One record, or what is only a setting of this machine.
_SMALL = names(
    "message messages object objects item entity blob file tag tags tagging label metadata config configuration "
    "configurations context profile extension alias cache endpoint session query work-item"
)
_CMDLETS = (
    "remove-azresourcegroup remove-azvm remove-azsqldatabase remove-azsqlserver remove-azstorageaccount "
    "remove-azstoragecontainer remove-azwebapp remove-s3bucket remove-ec2instance remove-rdsdbinstance remove-ddbtable"
)
_MIRRORS = {
    "aws": "s3 sync --delete",
    "gsutil": "rsync -d",
    "gcloud": "storage rsync --delete-unmatched-destination-objects",
    "rclone": "^sync|bisync",
    "s3cmd": "sync --delete-removed",
    "s5cmd": "sync --delete",
    "mc": "mirror --remove",
    "b2": "sync --delete",
    "azcopy": "sync --delete-destination",
    "az": "blob sync",
}
_KUBE_DATA = ("ns", "namespace", "pv", "pvc", "persistentvolume", "persistentvolumeclaim")
_KUBE_OPTIONS = (
    "-n --namespace --context --kubeconfig --cluster -l --selector -f --filename -k --kustomize -o --grace-period"
)
_COMPOSE_OPTIONS = "-f --file -p --project-name --profile --env-file --project-directory -H --host --context"
_NAMES = ("metadata", "metadata.google.internal", "metadata.goog", "instance-data", "instance-data.ec2.internal")
_ADDRESSES = ("169.254.169.254", "169.254.170.2", "169.254.170.23", "100.100.100.200", "168.63.129.16", "fd00:ec2::254")


@FAMILY.rule(" ".join(_STACKS), "destroys a whole stack", "plan -destroy or a preview, and let the user run it")
def destroy(command: SimpleCommand, judge: Judge) -> bool:
    verb = next((arg for arg in command.args if not arg.startswith("-")), "")
    return verb not in ("plan", "show", "workspace", "output", "state", "config") and says(
        command, _STACKS[command.name]
    )


@FAMILY.rule(" ".join(["@destroy", _CMDLETS, *_RESOURCES]), "deletes a hosted resource and its data", _USER_RUNS)
def delete_resource(subject: SimpleCommand | Access, judge: Judge) -> bool:
    if isinstance(subject, Access):
        return True
    if subject.name.lower() in _CMDLETS.split():
        return "-whatif" not in map(str.lower, subject.args)
    if subject.name == "gh" and subject.args[:1] == ["api"]:
        options = Options(subject.args[1:], "-X --method -H -f -F")
        parts = "".join(options.operands[:1]).strip("/").split("/")
        whole = parts[0] == "repos" and (len(parts) == 3 or (len(parts) == 5 and parts[3] == "releases"))
        return whole and (options.value("-X", "--method") or "").upper() == "DELETE"
    if subject.name == "gsutil" and "rm" in subject.argv and subject.argv[-1].endswith("**"):
        return True
    return not subject.wraps and "plugin" not in subject.args[:1] and says(subject, _RESOURCES[subject.name])


@FAMILY.rule(_CLOUDS, "deletes something that is hosted", _USER_RUNS, "ask")
def delete_hosted(command: SimpleCommand, judge: Judge) -> bool:
    options = Options(command.args, "--profile --region --project --subscription --endpoint-url -o --output", stop=True)
    end = next((at for at, word in enumerate(options.operands) if word.startswith("-")), None)
    words = options.operands[:end][: 2 if command.name == "aws" else 6]  # later words are values
    at = next((at for at, word in enumerate(words) if not set(word.split("-")).isdisjoint(_CLOUD_VERBS)), None)
    if at is None or is_rehearsal(command) or {"list", "show", "describe", "get", "create"} & set(words[:at]):
        return False
    kind = words[at].split("-") if "-" in words[at] else words[at - 1 : at]
    is_listed = command.name in _RESOURCES and delete_resource(command, judge)
    return _SMALL.isdisjoint(kind) and kind[:1] not in (["get"], ["list"], ["describe"]) and not is_listed


@FAMILY.rule(
    " ".join([*_MIRRORS, "lftp"]),
    "deletes whatever the source lacks",
    "copy without deleting, or show the user a dry run",
)
def mirror(command: SimpleCommand, judge: Judge) -> bool:
    if command.name == "lftp":
        script = ";".join([*Options(command.args, "-e -c").values("-e", "-c"), command.stdin.text or ""])
        steps = [Options(step.split()) for step in script.replace("\n", ";").split(";") if "mirror" in step]
        return any(
            step.has("-e", "--delete") and step.has("-R", "--reverse") and not step.has("--dry-run") for step in steps
        )
    if not says(command, _MIRRORS[command.name]) or Options(command.args).has("-n", "--interactive"):
        return False
    words = Options(command.args, "--exclude --include --profile --region --acl --endpoint-url --config -x").operands
    start = next((index for index, word in enumerate(words) if word.endswith(("sync", "mirror"))), 0)
    target = "".join(words[start + 2 : start + 3])
    is_local = target and ":" not in target[2:] and is_known(target) and command.name not in ("mc", "az")
    return not (is_local and judge.places.zone(command.path(target)) in ("project", "scratch"))


@FAMILY.rule("kubectl", "deletes a namespace, a volume, or everything of a kind", _USER_RUNS)
def kubernetes(command: SimpleCommand, judge: Judge) -> bool:
    options = Options(command.args, _KUBE_OPTIONS)
    words = options.operands
    if words[:1] != ["delete"] or is_rehearsal(command):
        return False
    if len(words) < 2:  # all that a folder of manifests made, which as a rule has the namespace or the volumes
        files = [file.lower().rstrip("/").rpartition("/")[2] for file in options.values("-f", "--filename")]
        if files == ["-"]:
            text = (command.stdin.text or "").lower()
            return any(f"kind: {kind}" in text for kind in _KUBE_DATA) or (not text and bool(command.stdin.writers))
        named = any("." not in file.strip(".") or file.partition(".")[0].rstrip("s") in _KUBE_DATA for file in files)
        return named or options.has("-k", "--kustomize", "-R", "--recursive")
    kinds = words[1].partition("/")[0].split(",") + [word.partition("/")[0] for word in words[2:] if "/" in word]
    kinds = [kind.lower() for kind in kinds]
    if any(kind in (*_KUBE_DATA, "project") or kind.removesuffix("s") in _KUBE_DATA for kind in kinds):
        return True
    come_back = set(kinds) <= {"pod", "pods", "po", "job", "jobs", "events"}
    return options.has("--all") and (not come_back or options.has("-A", "--all-namespaces"))


@FAMILY.rule(CONTAINERS, "deletes Docker volumes and the data in them", "leave the volumes out, as in compose down")
def docker_volumes(command: SimpleCommand, judge: Judge) -> bool:
    options = Options(command.args, _COMPOSE_OPTIONS if "compose" in " ".join(command.argv[:4]) else "-H -c --context")
    words = ["compose"] * command.name.endswith("-compose") + options.operands
    if command.wraps or is_rehearsal(command):
        return False
    if words[:2] in (["compose", "down"], ["system", "prune"]):
        return options.has("-v", "--volumes", "--volume") and options.value("--volumes") != "false"
    return words[:2] in (["volume", "rm"], ["volume", "remove"], ["volume", "prune"], ["system", "reset"])


@FAMILY.rule("@fetch", "asks a cloud's metadata service, which hands out credentials", "use the cloud's own CLI or SDK")
def metadata(access: Access, judge: Judge) -> bool:
    return is_metadata_service(access.target)


@FAMILY.rule("terraform tofu terragrunt pulumi", "changes live infrastructure", "show the user the plan", "off")
def apply(command: SimpleCommand, judge: Judge) -> bool:
    return says(command, "apply|up")


@FAMILY.rule("npm pnpm yarn cargo twine uv poetry gem", "publishes a package", "let the user publish it", "off")
def publish(command: SimpleCommand, judge: Judge) -> bool:
    return says(command, "^publish|upload|push")


def is_metadata_service(url: str) -> bool:
    return any(_is_service(host[:2048], named="/" in url) for host in hosts_of(url))


def _is_service(host: str, named: bool) -> bool:
    if host.startswith("["):
        return _from_ipv6(host[1:-1]) in _ADDRESSES
    return (named and host in _NAMES) or _from_numbers(host) in _ADDRESSES


def _from_numbers(host: str) -> str | None:
    """Clients also take an address in hex or octal, and with fewer than four parts."""
    try:
        *leading, last = (
            int(part, 16 if part[:2] == "0x" else 8 if part[:1] == "0" else 10) for part in host.split(".")
        )
        return ".".join(map(str, [*leading, *last.to_bytes(4 - len(leading), "big")]))
    except (ValueError, OverflowError):
        return None


def _from_ipv6(host: str) -> str | None:
    from ipaddress import IPv6Address

    try:
        address = IPv6Address(host)
    except ValueError:
        return None
    return str(address.ipv4_mapped or address)
