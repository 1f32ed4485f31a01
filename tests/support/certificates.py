"""Certificates for servers on loopback, from an authority that states no key usage."""

import datetime
import ipaddress
import ssl

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

HOSTS = ("inside.test", "cloudkms.inside.test")
_PEM = serialization.Encoding.PEM


class Authority:
    """`certificate` is the authority's PEM file, and `server` the key and certificate it issued."""

    def __init__(self, folder, name="Test authority"):
        folder.mkdir(parents=True, exist_ok=True)
        self.certificate, self.server = folder / "authority.pem", folder / "server.pem"
        own_key, server_key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
        hosts = [x509.IPAddress(ipaddress.ip_address("127.0.0.1")), *map(x509.DNSName, HOSTS)]
        constraints = x509.BasicConstraints(ca=True, path_length=None)
        self.certificate.write_bytes(_issue(name, own_key, name, own_key, constraints))
        private = server_key.private_bytes(
            _PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        issued = _issue(name, own_key, "server", server_key, x509.SubjectAlternativeName(hosts))
        self.server.write_bytes(issued + private)

    def server_context(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.server)
        return context


def _issue(issuer, issuer_key, subject, key, extension):
    names = [x509.Name.from_rfc4514_string(f"CN={name}") for name in (issuer, subject)]
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    serial = x509.random_serial_number()
    builder = x509.CertificateBuilder(*names, key.public_key(), serial, now - day, now + day)
    signed = builder.add_extension(extension, critical=False).sign(issuer_key, hashes.SHA256())
    return signed.public_bytes(_PEM)
