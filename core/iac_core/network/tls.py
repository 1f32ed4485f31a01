"""The TLS context of every client. It trusts what a program written in Go would trust."""

import re
import ssl
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

_SYSTEM_FILES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/pki/tls/cacert.pem",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/cert.pem",
)
_SYSTEM_DIRECTORIES = ("/etc/ssl/certs", "/etc/pki/tls/certs")
_CERTIFICATE = re.compile(
    rb"-----BEGIN CERTIFICATE-----[\sA-Za-z0-9+/=]++-----END CERTIFICATE-----"
)


def tls_context(
    environ: Mapping[str, str],
    *,
    authorities: str = "",
    certificate: str = "",
    key: str = "",
    verify: bool = True,
) -> ssl.SSLContext:
    """Makes a new client context, or raises `ValueError` if a given PEM text is not valid.

    `authorities` take the place of the machine's roots. `certificate` and `key` are the client's.
    """
    trusts_machine = verify and not authorities
    context = _machine_context(environ) if trusts_machine else _empty_context()
    if not verify:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    if authorities and not _trust(context, authorities.encode()):
        raise ValueError("the CA certificate is not valid PEM")
    if certificate:
        _identify(context, certificate, key)
    return context


def certificates_in(directory: Path) -> bytes:
    """Returns the text of every file in a directory, whatever its name, as Go reads them."""
    return b"\n".join(_contents(*directory.glob("*")))


def _empty_context() -> ssl.SSLContext:
    # Since Python 3.13, `create_default_context` refuses a CA without key usage. Go takes it.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # Go trusts any certificate that it is given, and not only one that signed itself.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


def machine_roots(environ: Mapping[str, str]) -> bytes:
    """Returns the roots as PEM, for a library that takes no context. No keychain is read."""
    return b"\n".join(_trust(_empty_context(), _root_files(environ, of_system=True)))


def _machine_context(environ: Mapping[str, str]) -> ssl.SSLContext:
    if sys.platform == "darwin":
        import truststore

        context: ssl.SSLContext = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    else:
        context = _empty_context()
    # The keychain has the system's roots, and knows which of them the user distrusts.
    _trust(context, _root_files(environ, of_system=sys.platform != "darwin"))
    return context


def _root_files(environ: Mapping[str, str], *, of_system: bool) -> bytes:
    """`SSL_CERT_FILE` replaces only the system's file, and `SSL_CERT_DIR` only its directories."""
    file, listed = environ.get("SSL_CERT_FILE"), environ.get("SSL_CERT_DIR")
    files = [file] if file else _SYSTEM_FILES if of_system else ()
    directories = listed.split(":") if listed else _SYSTEM_DIRECTORIES if of_system else ()
    texts = [next(_contents(*map(Path, files)), b"")]
    texts += [certificates_in(Path(directory)) for directory in directories if directory]
    return b"\n".join(texts)


def _contents(*paths: Path) -> Iterator[bytes]:
    for path in paths:
        with suppress(OSError):
            yield path.read_bytes()


def _trust(context: ssl.SSLContext, pem: bytes) -> list[bytes]:
    """Loads the certificates one by one, so that a damaged one costs no other, and lists them."""
    loaded = []
    for certificate in dict.fromkeys(_CERTIFICATE.findall(pem)):
        with suppress(ssl.SSLError):
            context.load_verify_locations(cadata=certificate.decode())
            loaded.append(certificate)
    return loaded


def _identify(context: ssl.SSLContext, certificate: str, key: str) -> None:
    # The ssl module reads keys only from files. This one is private, and goes at once.
    with tempfile.NamedTemporaryFile("w") as file:
        print(certificate, key, sep="\n", file=file, flush=True)
        try:
            context.load_cert_chain(file.name, password="")
        except ssl.SSLError:
            raise ValueError("the client certificate or its key is not valid PEM") from None
