"""Programs that remove what they pack or send. The commands are only parsed."""

import pytest

from crosshook.runtime.effects.call_effects import Effects
from crosshook.runtime.event import Event
from tests.support.guard import HOME, PROJECT, stopped

pytestmark = pytest.mark.usefixtures("made_up_folders")
LOG = f"{HOME}/.local/state/crosshook/another-0123456789ab/log"
REMOVING = """
tar czf x.tgz --remove-files §
tar --remove-f -cf x.tar §
tar uf x.tar § --remove-files
tar --append --file x.tar --remove-files §
gtar cf - --remove-files § > x.tar
tar cf x.tar --remove-files -C § .
tar cf x.tar --remove-files -C § . -C /tmp other
tar cf x.tar --remove-files § --directory=/tmp other
echo § | tar cf x.tar --remove-files -T -
printf '%s\\0' build § > list; tar cf x.tar --null --files-from list --remove-files
echo . > list; tar cf x.tar --remove-files -C § --files-from=list
echo § | zip -rm x.zip -@
echo § > list; 7z a -sdel x.7z @list
zip -rm x.zip §
zip --move -r x.zip § -x '*.tmp'
7z a -sdel x.7z §
7zz u x.7z § -mx=9 -sdel
rar m x.rar §
rar a -df x.rar §
rclone move § x
rclone --transfers 4 --checkers 2 moveto § remote:x
rclone delete §
rclone purge §
rsync -a --remove-source-files § host:x
rsync -a --remove-sent-files § x
aws s3 mv § s3://bucket/x --recursive
gsutil -m mv § gs://bucket
gcloud storage mv § gs://bucket
gzip -r §
pigz -p 4 -r §
gunzip -r §
xz §
unxz §
lzma §
bzip2 §
zstd --rm -r §
lz4 --rm § x.lz4
brotli -j §
"""
KEEPING = """
tar czf x.tgz §
tar tf x.tgz --remove-files §
echo § | tar cf x.tar -T -
echo § | zip -rm x.zip build
tar czf x.tgz --remove-files --exclude § build
zip -r x.zip §
zip -rm x.zip build -x §
7z a x.7z §
7z x -sdel x.7z §
rar a x.rar §
rclone copy § remote:x
rclone move -n § x
rclone move --dry-run § remote:x
rsync -a § host:x
rsync -an --remove-source-files § host:x
aws s3 cp § s3://bucket/x
aws s3 mv § s3://bucket/x --dryrun
gsutil cp § gs://bucket
gzip -k §
gunzip -c §
zstd §
lz4 §
brotli §
"""


def written(line):
    return Effects(Event("test", "pre_tool", kind="shell", command=line, shell="bash"), PROJECT, HOME).written()


@pytest.mark.parametrize("line", REMOVING.strip().splitlines())
def test_the_source_counts_as_written_and_the_log_is_kept(line):
    assert f"{PROJECT}/data" in written(line.replace("§", "data"))
    assert "self-protection.audit-log" in stopped(line.replace("§", LOG))
    assert line.startswith(("rclone delete", "rclone purge")) or not stopped(line.replace("§", "build/logs"))


@pytest.mark.parametrize("line", KEEPING.strip().splitlines())
def test_a_source_that_stays_does_not(line):
    assert f"{PROJECT}/data" not in written(line.replace("§", "data"))
    assert "self-protection.audit-log" not in stopped(line.replace("§", LOG))


@pytest.mark.parametrize("line", ["aws s3 mv s3://a/x s3://b/x", "rclone move a:x b:x", "rclone delete a:x"])
def test_what_is_remote_is_no_file_here(line):
    assert not written(line)
