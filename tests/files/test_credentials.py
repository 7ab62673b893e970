import random
import string

import msgspec
import pytest

from muniment.ingest.masking import mask_file
from muniment.ingest.reading import read
from muniment.shared.credentials import MASK, find, mask


def noise(length, alphabet=string.ascii_letters + string.digits):
    """Made here, so that this file holds nothing that looks like a real credential."""
    return "".join(random.Random(length).choices(alphabet, k=length))


TOKENS = {
    "AWS access key": "AKIA" + noise(16, string.ascii_uppercase),
    "GitHub token": "ghp_" + noise(36),
    "Slack token": "xoxb-" + noise(40),
    "Stripe key": "sk_live_" + noise(24),
    "OpenAI or Anthropic key": "sk-ant-api03-" + noise(90),
    "Google key": "AIza" + noise(35),
    "Muniment token": "mun_" + noise(43),
    "JSON web token": f"eyJ{noise(17)}.eyJ{noise(40)}.{noise(43)}",
}


@pytest.mark.parametrize("kind", TOKENS)
def test_a_token_is_known_by_its_format(kind):
    text = f"# Ключ 🔑\n\nUse {TOKENS[kind]}.\n"
    assert find(text) == kind
    assert mask(text) == f"# Ключ 🔑\n\nUse {MASK}.\n"


@pytest.mark.parametrize("separator", ["\n", "\\n", '\\n" +\n    "', "\n> "])
@pytest.mark.parametrize("is_closed", [True, False])
def test_a_private_key_goes_and_its_lines_stay(separator, is_closed):
    body = [noise(64), noise(63) + "+", *(["Zm9vYg=="] if is_closed else [])]
    label = "RSA PRIVATE KEY-----"
    text = separator.join([f"-----BEGIN {label}", *body, f"-----END {label}" if is_closed else "", "The end."])
    masked = mask(text)
    assert not any(line[:8] in masked for line in body)
    assert masked.count("\n") == text.count("\n")
    assert masked.endswith("The end.")


@pytest.mark.parametrize(
    "line",
    [
        "postgres://app:{}@db/app",
        'DB_PASSWORD = "{}"',
        'connect(user="app", password="{}")',
        "export DB_PASSWORD={}",
        "Wi-Fi password: {}",
        "**Password:** `{}`",
        'const clientSecret: string = "{}";',
        "<password>{}</password>",
    ],
)
def test_a_literal_password_is_masked_anywhere(line):
    assert mask(line.format("k7-Walrus-42") + "\nnext") == line.format(MASK) + "\nnext"


@pytest.mark.parametrize(
    "line",
    [
        "password: {}",
        "  - POSTGRES_PASSWORD={}",
        "spring.datasource.password = {} # for now",
        'db_pass = "{}"',
        "- name: DB_PASSWORD\n  value: {}",
        "client-secret: |\n  {}",
    ],
)
@pytest.mark.parametrize("password", ["supersecret", "correct horse battery", "Tr0ub4dor&3#x"])
def test_in_configuration_any_password_is_masked(line, password):
    assert mask(line.format(password) + "\nport: 1", is_config=True) == line.format(MASK) + "\nport: 1"


@pytest.mark.parametrize(
    "text",
    [
        "The till password is changed every Monday. Password: ask the manager.",
        'env = {"MYSQL_PWD": password}',
        "def login(password: str, token: Uint8Array\n): password = password1",
        'token = "LPAREN"; PASSWORD_FIELD = "password"; secret = load("path/2")',
        "https://user:password@example.com and http://localhost:8000/a@b",
        "task-runner-configuration-for-the-whole-monorepo sk-learn ghp_" + "x" * 36,
        'HEADER = "-----BEGIN PRIVATE KEY-----"\nFOOTER = "-----END PRIVATE KEY-----"',
    ],
)
def test_talk_and_code_about_secrets_stay(text):
    assert (mask(text), find(text)) == (text, None)


@pytest.mark.parametrize(
    "line", ["password: ${{ secrets.DB }}", "password: $DB", "id-token: write", "secrets: inherit", "password:\n  a: 1"]
)
def test_references_in_configuration_stay(line):
    assert mask(line, is_config=True) == line


@pytest.mark.parametrize(
    "line",
    ['secret = { path = "../secret" }', '"js-token": "^10.0.2-rc",', '"bypass_pass": true,', "string password = 2;"],
)
def test_manifests_and_schemas_keep_their_syntax(line):
    assert mask(line, is_config=True) == line


@pytest.mark.parametrize(
    "piece", ["password=", "://a:", "eyJaaaaaaaaaaaa", "PRIVATE KEY-----", 'secret:"', "secretkey"]
)
def test_repetition_does_not_stall_it(piece):
    assert mask(piece * 20_000 + "\nend", is_config=True).endswith("\nend")


RANDOM = noise(18) + "4x7"


@pytest.mark.parametrize(
    ("reader", "code"),
    [
        ("go", 'package a\nconst password string = "@"'),
        ("go", 'package a\nvar c = Config{User: "app", ApiKey: []byte("@")}'),
        ("rust", 'const API_KEY: &str = r#"@"#;'),
        ("rust", 'fn f() { let token = "@".to_string(); }'),
        ("typescript", 'export const clientSecret =\n  "@";'),
        ("typescript", 'const apiKey = process.env.API_KEY ?? "@";'),
        ("javascript", "connect({ auth: { user: 'app', pass: `@` } });"),
        ("tsx", 'const a = <Map accessToken="@" />;'),
        ("vue", '<template><p>Hi</p></template>\n<script>\nconst secret = "@"\n</script>'),
        ("python", 'größe = 1\nSECRET_KEY = (\n    "@"\n)'),
        ("python", 'def f(password: Final[str] = r"@"): ...'),
        ("python", 'A = os.environ.get("DB_PASSWORD", "@")'),
        ("python", 'config["api_key"] = """@"""'),
        ("python", "# The old password: @\nrun('mysql --password=@')"),
        ("python", 'def broken(:\n    password = "@"'),
        ("php", "<?php\ndefine('DB_PASSWORD', '@');\n$a = ['secret' => '@'];\n$token = getenv('T') ?: '@';"),
        ("java", 'class A { void f() { source.setPassword("@"); map.put("db.password", "@"); } }'),
        ("kotlin", 'val password: String = "@"\nval m = mapOf("token" to "@")'),
        ("csharp", 'class A { string Password { get; set; } = "@"; const string ApiKey = "@"; }'),
        ("c", '#define WIFI_PASSWORD "@"\nstatic char secret[32] = "@";'),
        ("c-header", 'static const char *api_key = "@";'),
        ("swift", 'let apiKey: String = "@"'),
        ("ruby", "Client.new(secret_key: '@')\nTOKEN = ENV.fetch('T', '@')"),
        ("dart", "const String apiKey = '@';"),
        ("scala", 'val password: String = "@"'),
        ("elixir", 'config :shop, Repo, user: "app", password: "@"'),
        ("python", 'parser.add_argument("--password", default="@")'),
        ("ruby", "SECRET = <<~END\n  @\nEND"),
        ("sql", "CREATE USER app IDENTIFIED BY '@';"),
        ("text", 'variable "db_password" {\n  default = "@"\n}'),
        ("markdown", "Password for the database – @"),
        ("lua", 'local password = "@"'),
        ("r", 'api_key <- "@"'),
        ("sql", "CREATE USER app WITH PASSWORD '@';"),
        ("shell", "docker login --password @\nPGPASSWORD=@ HOST=db psql"),
        ("text", "DATABASE_PASSWORD_PROD: @\nencryptionKey: @\npassword:\n  @\napi_keys:\n  - @"),
        ("text", "spring.datasource.password=${DB_PASS:@}\nurl: https://h/?token=@&page=2"),
        ("text", "FROM x\nENV DB_PASSWORD @"),
        ("text", '<add key="ApiKey" value="@" />'),
        ("markdown", "API key: @\n\npassword:: @\n\n| Token | @ |\n\nThe password is @."),
        ("markdown", '```rust\nconst API_KEY: &str = "@";\n```'),
    ],
)
def test_the_value_of_a_secrets_name_is_masked_however_it_is_written(reader, code):
    assert mask_file(code.replace("@", RANDOM), reader) == code.replace("@", MASK)


@pytest.mark.parametrize(
    ("reader", "code"),
    [
        ("shell", "mysql -u app -p@ shop\nmysqldump --quick \\\n  -p'@' shop | gzip"),
        ("shell", "sshpass -p @ ssh -p 2222 host\ndocker login -u app -p @\nsqlcmd -U sa -P @"),
        ("markdown", "Run `redis-cli -h cache -a @`, or `curl -u admin:@ https://shop.test`."),
        ("python", 'os.system("mariadb -uroot -p@ shop")'),
        ("dockerfile", 'FROM x\nENV PASSWORD @\nENV API_TOKEN @\nENV DB_PASS "@"'),
        ("markdown", "```\nENV DB_PASSWORD @\n```"),
        ("gradle", "release {\n    storePassword '@'\n    keyPassword \"@\" // The same.\n}\nx { storePassword '@' }"),
        ("gradle-kotlin", 'release {\n    storePassword = "@"\n}'),
        ("properties", "storePassword=@\nkeyPassword=@"),
        ("text", "port 6379\nrequirepass @"),
    ],
)
@pytest.mark.parametrize("password", ["sunflowers", "k7-Walrus-42"])
def test_a_password_that_an_option_or_a_space_binds_is_masked(reader, code, password):
    assert mask_file(code.replace("@", password), reader) == code.replace("@", MASK)


@pytest.mark.parametrize("value", ["correct horse battery 9", "qwhzkrnvbtlspxmcfjgdyeua", "sunshine"])
def test_a_password_in_code_need_not_have_digits(value):
    assert mask_file(f'DB_PASSWORD = "{value}"', "python") == f'DB_PASSWORD = "{MASK}"'


@pytest.mark.parametrize("rest", [";", ";User Id=app", ""])
def test_a_connection_string_loses_only_its_password(rest):
    line = '"Shop": "Server=db;Password={}' + rest + '",'
    assert mask(line.format("walrus42"), is_config=True) == line.format(MASK)


@pytest.mark.parametrize(
    ("reader", "code"),
    [
        ("text", "forgot_password: Forgot your password?\nmin_password: 12\ntlsSecret: shop-cert\ntoken_ttl: 3600s"),
        ("text", "password_file: /run/secrets/db\npassword_encryption: scram-sha-256"),
        ("python", 'RESET_PASSWORD = "reset_password"\nNEW_PASSWORD = "accounts/change"\nPASSWORD_HASH = "argon2id"'),
        ("python", 'sign(secret=sha1_secret, name="walrus42")\nfields = ["password", "address2"]'),
        ("python", 'password = settings["production"] if mode == "live" else hash(given, "sha256")'),
        ("typescript", 'const de = { password: "Kennwort" }, ja = { password: "パスワード" };'),
        ("go", 'package a\ntype A struct { Password string `json:"pw" binding:"min=8"` }'),
        ("python", "secret = derive(X509v3P256KxBc7Rk2)"),
        ("markdown", "Set `S3_SECRET_KEY`, `S3_ENDPOINT` and `S3_REGION`."),
        ("shell", 'mysql -p shop -P3306\nmysql -p"$PASS" -p$PASS\nmysql --version; mkdir -pv out\ncp -pr mysql x'),
        ("shell", "docker run --name mysql -p3306:3306 x\ncurl -u $USER:$TOKEN x\nredis-cli -p 6380"),
        ("text", "password required pam_unix.so\n  password String\nENV PASSWORD_FILE /run/db\nENV TOKEN $TOKEN"),
        ("markdown", "Password rules\n\npassword managers\n"),
        ("php", "<?php\n$rules = ['password' => 'required|min:8'];"),
    ],
)
def test_an_ordinary_value_near_a_secrets_name_stays(reader, code):
    assert mask_file(code, reader) == code


def test_a_masked_literal_is_in_no_part_of_a_reading():
    code = f'API_KEY: Final[str] = "{RANDOM}"\ndef f(password="{RANDOM}"):\n    return env("DB_PASSWORD", "{RANDOM}")\n'
    reading = read(code.encode(), "python", 10)
    assert [symbol.name for symbol in reading.outline.symbols] == ["API_KEY", "f"]
    assert RANDOM.encode() not in msgspec.msgpack.encode(reading)
