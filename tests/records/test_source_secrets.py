import pytest

from web3sentinel.records.source_secrets import redact_source


@pytest.mark.parametrize(
    "template, secret",
    [
        ("const pk = '{}'", "0x" + "4c0883a6" * 8),
        ("+DB_PASSWORD={}", "hunter2!"),
        ('  apiKey: "{}",', "zq81-aa7c-0192"),
        ('password: str = "{}"', "correct horse"),
        ("deploy --private-key {} --fast", "abcd1234"),
        ("use {} here", "sk-" + "a1" * 12),
        ("seed: {}.", "test " * 11 + "junk"),
        (
            "+-----BEGIN EC PRIVATE KEY-----\n+{}\n+-----END EC PRIVATE KEY-----",
            "MHcCAQEE/Iab+cdEFgh12345678=",
        ),
    ],
)
def test_a_secret_is_masked(template, secret):
    assert redact_source(template.format(secret)) == template.format("[redacted]")


@pytest.mark.parametrize(
    "text",
    [
        f'token: "0x{"ab" * 20}"',
        "API_KEY=${API_KEY}",
        "password = read_password()",
        "these twelve plain words are not any seed phrase that you could use",
    ],
)
def test_other_text_is_kept(text):
    assert redact_source(text) == text
