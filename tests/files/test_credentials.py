import random
import string

import pytest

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
