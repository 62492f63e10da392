"""What each family has rules for, so that a call loads only those. Written by scripts/guard-rules."""

# fmt: off
TRIGGERS = {
    "analysis": (
        "@unhooked @unreadable "
    ),
    "delete": (
        "@delete @delete-tree "
    ),
    "find_xargs": (
        "@delete-tree "
    ),
    "unsaved": (
        "@delete @delete-tree @overwrite crosshook "
    ),
    "git_worktree": (
        "@discard git "
    ),
    "git_history": (
        "bfg git git-filter-repo "
    ),
    "secret_read": (
        ". @mention @read @search @send Get-ChildItem Get-Item ack ag ansible-vault aws az bao bw cat declare "
        "docker docker-compose doppler echo egrep env export fgrep fly flyctl gcloud gh git glab gopass grep "
        "heroku infisical kubectl netlify oc op pass printenv printf pulumi rails railway rg secret-tool "
        "security set sops source typeset vault "
    ),
    "secret_send": (
        "@content @send @send-environment aria2c aws az busybox caddy curl gcloud gh git glab gsutil http "
        "http-server http.server httpd https kubectl live-server mail mailx miniserve mutt nc ncat netcat php "
        "python rclone rsync ruby scp sendmail serve sftp socat ssh telnet wget xh "
    ),
    "secret_content": (
        "@prompt @text "
    ),
    "self_protection": (
        "@agent @call @create @delete @delete-tree @disable @edit @link @move @overwrite @unpack brew conda "
        "crosshook pdm pip pipx poetry uv "
    ),
    "project_files": (
        "@create @delete @delete-tree @disable @edit @link @move @overwrite @unpack "
    ),
    "database": (
        "@drop @sql ace alembic artisan atlas aws bq bun clickhouse clickhouse-client cockroach composer "
        "console convex cqlsh dbmate diesel django django-admin dotnet drizzle-kit dropdb drush duckdb flask "
        "flyway gcloud goose gradle gradlew heroku just keydb-cli knex liquibase litecli make manage.py "
        "mariadb mariadb-admin migrate mikro-orm mise mix mongo mongorestore mongosh mvn mycli mysql "
        "mysqladmin npm payload pg_restore pgcli pnpm prisma psql rails rake redis-cli sequelize "
        "sequelize-cli snowsql sqlcmd sqlite sqlite3 sqlplus sqlx supabase task trino turbo turso typeorm "
        "usql valkey-cli wp wrangler yarn "
    ),
    "infrastructure": (
        "@destroy @fetch aliyun argocd auth0 aws az azcopy azd b2 bq cargo cdk cdktf civo databricks docker "
        "docker-compose doctl eksctl exo firebase fly flyctl gcloud gem gh glab gsutil hcloud helm helmfile "
        "heroku ibmcloud kubectl lftp linode-cli mc neonctl nerdctl netlify npm oci openstack pnpm podman "
        "podman-compose poetry pscale pulumi railway rclone remove-azresourcegroup remove-azsqldatabase "
        "remove-azsqlserver remove-azstorageaccount remove-azstoragecontainer remove-azvm remove-azwebapp "
        "remove-ddbtable remove-ec2instance remove-rdsdbinstance remove-s3bucket s3cmd s5cmd sam scw "
        "serverless sls sst supabase terraform terragrunt tofu turso twine uv vercel vultr-cli wrangler yarn "
        "yc "
    ),
    "system": (
        "@delete @edit @move @overwrite badblocks blkdiscard btrfs cfdisk chgrp chmod chown crontab "
        "cryptsetup ddrescue diskpart diskutil fdisk gdisk halt hdparm init launchctl lvm lvremove mdadm "
        "mkdosfs mke2fs mkfs mkntfs mkswap newfs nvme parted poweroff pvcreate pvremove reboot sfdisk sgdisk "
        "shutdown systemctl telinit tmutil vgcreate vgremove vssadmin wbadmin wipefs wsl zfs zpool "
    ),
    "download_run": (
        ". @computed @run-download ash bash bun cmd csh curl dash deno fish ksh mksh node perl php powershell "
        "pwsh python ruby sh source ssh su sudo tcsh wget zsh "
    ),
}
