"""The signing key. It lives outside the repo, and a verifier never takes one from the envelope."""

import os
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from filelock import FileLock
from platformdirs import user_config_path
from securesystemslib.signer import CryptoSigner, SSlibKey

from web3sentinel.errors import UsageError
from web3sentinel.records.atomic import write_atomically

KEY_VARIABLE = "WEB3SENTINEL_SIGNING_KEY_FILE"


def default_key_path() -> Path:
    return Path(os.environ.get(KEY_VARIABLE) or user_config_path("web3sentinel") / "signing-key.pem")


def load_signer(path: Path | None) -> CryptoSigner:
    """The key in `path`, else the user's own, which is made on first use."""
    if path is None:
        path = default_key_path()
        if not os.environ.get(KEY_VARIABLE):
            _create_once(path)
    try:
        return CryptoSigner(serialization.load_pem_private_key(_read(path), password=None))
    except (ValueError, TypeError, UnsupportedAlgorithm) as error:
        raise _unusable(path, "an unencrypted PEM private key", error) from None


def load_public_key(path: Path | None) -> SSlibKey:
    """From a public key, or from the private one."""
    path = path or default_key_path()
    if b"PRIVATE KEY" in (pem := _read(path)):
        return load_signer(path).public_key
    try:
        return SSlibKey.from_crypto(serialization.load_pem_public_key(pem))
    except (ValueError, UnsupportedAlgorithm) as error:
        raise _unusable(path, "a PEM public key", error) from None


def _create_once(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if path.exists():
            return
        private = CryptoSigner.generate_ed25519().private_bytes
        public = serialization.load_pem_private_key(private, password=None).public_key()
        pem = public.public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo)
        write_atomically(path.with_suffix(".pub"), pem.decode())
        write_atomically(path, private.decode(), mode=0o600)


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read the key {path}: {error.strerror}. Name one with --key.") from None


def _unusable(path: Path, wanted: str, error: Exception) -> UsageError:
    return error if isinstance(error, UsageError) else UsageError(f"{path} is not {wanted}.")
