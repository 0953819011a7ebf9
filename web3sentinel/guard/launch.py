"""The throwaway certificate with which we read TLS, and the flags that make Chromium accept it."""

import hashlib
import ssl
import tempfile
import threading
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from functools import cache

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

_creating = threading.Lock()


def launch_args() -> list[str]:
    with _creating:
        _, key_hash = _identity()
    return [
        f"--ignore-certificate-errors-spki-list={key_hash}",
        # UDP does not go through a proxy. Chrome and its headless shell each read one of the last two.
        "--disable-quic",
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    ]


def tls_context() -> ssl.SSLContext:
    with _creating:
        return _identity()[0]


@cache
def _identity() -> tuple[ssl.SSLContext, str]:
    """One for each process, trusted only by the browsers that it launches."""
    key = ec.generate_private_key(ec.SECP256R1())
    name, now = x509.Name.from_rfc4514_string("CN=web3sentinel guard"), datetime.now(UTC)
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=now - timedelta(days=1),
        not_valid_after=now + timedelta(days=30),
    ).sign(key, hashes.SHA256())

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with tempfile.NamedTemporaryFile() as file:  # ssl loads a key only from a file
        file.write(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
        file.write(certificate.public_bytes(Encoding.PEM))
        file.flush()
        context.load_cert_chain(file.name)
    public_key = key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return context, b64encode(hashlib.sha256(public_key).digest()).decode()
