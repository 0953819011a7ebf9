"""Which certificates we trust: the system's, or those of SSL_CERT_FILE."""

import os
import ssl
import sys
from functools import cache

import aiohttp
import truststore

from web3sentinel.records.urls import is_loopback


def verifying_context() -> ssl.SSLContext:
    return _context_for(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@cache  # loading the certificates is slow
def _context_for(file: str | None, folder: str | None) -> ssl.SSLContext:
    # python.org's build does not see the keychain. On Linux, truststore reloads them for each connection.
    if sys.platform == "darwin" and not (file or folder):
        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return ssl.create_default_context()


def client_for(url: str, seconds: float) -> aiohttp.ClientSession:
    """One that goes through the user's proxy, unless the URL is on loopback."""
    connector = aiohttp.TCPConnector(ssl=verifying_context())
    return aiohttp.ClientSession(
        connector=connector, timeout=aiohttp.ClientTimeout(seconds), trust_env=not is_loopback(url)
    )
