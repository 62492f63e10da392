"""What the log keeps of a command. The commands are only parsed, and the secret is made up."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosshook import Decision, testing
from crosshook.runtime.builtins.log import audit_record
from crosshook.runtime.engine.trace import Trace

SECRET = "tr0ub4dor"
LABELLED = """
curl -H 'Authorization: ApiKey §' URL
curl -H 'Authorization: AWS4-HMAC-SHA256 Credential=a, Signature=§' URL
curl -H 'X-Auth-Key: §' URL
curl -H 'Ocp-Apim-Subscription-Key:§' URL
curl -b 'sid=§; a=b' URL
curl -su me:§ URL
curl -u §: URL
curl --proxy-user 'me:two §' URL
curl \\⏎ --user \\⏎ me:§ URL
http -a me:§ URL
http URL X-Session-Id:§
lftp -u me,§ host
smbclient -U me%§ //host/share
mysql -u me \\⏎  -p§ db
P=§; mysqldump -p"$P" db
mongosh -u me -p §
sqlcmd -S host -P §
ldapsearch -w §
az login -u me -p §
helm registry login host -p §
keytool -storepass §
openssl rsa -passin pass:§
htpasswd -b file me §
vault login §
redis-cli AUTH §
tool --client-secret §
kubectl create secret generic app --from-literal=db=§ --from-literal a=b
aws ssm put-parameter --name /db --type SecureString --value §
aws secretsmanager create-secret --name db --secret-string=§
az keyvault secret set --name db --value §
vault kv put kv/app db=§
heroku config:set DB=§
git clone https://me@example.com:§@host/repo
tool --license-key=§
tool --password 'it'"'"'s §'
dotnet run 'Server=h;Uid=me;Pwd=§;'
psql 'host=h password=§'
psql -c "ALTER USER me PASSWORD '§'"
mysql -e "CREATE USER me IDENTIFIED BY '§'"
stripe_key=§ ./run
curl -d '{"secretKey": "§"}' URL
curl -d 'user=me&pass=§' URL
ruby -e "login(:password => '§')"
echo '<password>§</password>'
: "${API_KEY:=§}"
export DB_PASSWORD=${FROM_CI:-§}
python -c "os.getenv('API_TOKEN', '§')"
node -e "process.env.SECRET || '§'"
printf '%s' § | docker login -u me --password-stdin
gh auth login --with-token <<< §
gh secret set NAME <<E⏎§⏎E
echo § | sudo -S ls
echo me:§ | chpasswd
echo 'machine h login me password §' >> ~/.netrc
bash -c 'sshpass -p § ssh host'
pwsh -c "ConvertTo-SecureString '§' -AsPlainText"
"""
PLAIN = """
mkdir -p build && cp -p a b
docker run -u 1000:1000 -p 80:80 image
curl -H 'Accept: text/plain' -A 'tool:1' -b jar.txt URL
curl -H "Authorization: Bearer $TOKEN" URL
mysql -u me -p db
ssh -p 2222 host
sort --key 2 file
tool --private-key ./id --no-auth run
echo "${PORT:-8080}" "$PWD"
grep -rn password src
git commit -m 'Add login page'
"""


def kept(command, reason=None):
    trace = Trace(testing.shell(command, cwd="/repo"), [], Decision.deny(reason) if reason else Decision.allow())
    return audit_record(trace, {}, 0)


def lines(text):
    return [line.replace("§", SECRET).replace("⏎", "\n") for line in text.strip().split("\n")]


def test_a_secret_is_found_by_its_place_and_leaves_the_reason_too():
    assert [command for command in lines(LABELLED) if SECRET in json.dumps(kept(command))] == []
    record = kept(f"mongosh -p {SECRET} prod", f"not with {SECRET}")
    assert (record["command"], record["reason"]) == ("mongosh -p [redacted] prod", "not with [redacted]")


def test_ordinary_commands_are_kept_whole():
    assert [kept(command)["command"] for command in lines(PLAIN)] == lines(PLAIN)


@pytest.mark.parametrize(
    ("command", "logged"),
    [
        ("bash <<'E'\necho a > run.log\n./deploy\nE", None),
        ("ssh host <<'E'\n./deploy > log\nE", None),
        ("psql <<'E'\nDELETE FROM t;\nE\necho a > b", None),
        ("echo $((1 << 4)) > n\n./deploy", None),
        ("cat > s.sh <<'E'\n./deploy\nE\nsh s.sh", None),
        ("cat > a <<'E'\ntext\nE\n./deploy", "cat > a <<'E'\n[content]\nE\n./deploy"),
        ("cat <<E | sudo tee a\ntext $(./deploy)\nE", "cat <<E | sudo tee a\n[content] $(./deploy)\nE"),
        ("sh <<'E'\ncat > a <<X\ntext\nX\n./deploy\nE", "sh <<'E'\ncat > a <<X\n[content]\nX\n./deploy\nE"),
    ],
)
def test_only_text_that_goes_into_a_file_is_left_out(command, logged):
    assert kept(command)["command"] == (logged or command)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*LABELLED.split(), "\n", "''", "<<E", "> f", "cat", "E", "\ud800"]), max_size=10))
def test_any_command_gets_a_record(words):
    assert isinstance(kept(" ".join(["true", *words]))["command"], str)
