"""OpenPGP signatures on checksums. The keys are trusted because the registry gave them."""

from collections.abc import Sequence
from contextlib import suppress

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from pysequoia import Cert, Sig, verify
from pysequoia.packet import PacketPile, SignatureType, Tag

# From RFC 9580: a signature's version, type, key algorithm and hash, as its first four bytes.
_RSA_SIGNATURES = {
    bytes([4, 0, 1, 8]): hashes.SHA256(),
    bytes([4, 0, 1, 9]): hashes.SHA384(),
    bytes([4, 0, 1, 10]): hashes.SHA512(),
}
_REVOCATIONS = (SignatureType.KeyRevocation, SignatureType.SubkeyRevocation)


def is_signed(document: bytes, signature: bytes, armored_keys: Sequence[str]) -> bool:
    return any(_is_signed_by(document, signature, key.encode()) for key in armored_keys)


def _is_signed_by(document: bytes, signature: bytes, key: bytes) -> bool:
    # pysequoia raises RuntimeError for whatever it cannot read or verify.
    with suppress(RuntimeError):
        certificates = Cert.split_bytes(key)
        verify(bytes=document, store=lambda _: certificates, signature=Sig.from_bytes(signature))
        return True
    with suppress(RuntimeError):
        return _is_signed_by_renewed_key(document, signature, key)
    return False


def _is_signed_by_renewed_key(document: bytes, signature: bytes, key: bytes) -> bool:
    """Sequoia wants a self-signature as old as the release, but renewing a key replaces those.

    OpenTofu accepts such a release, so we check the RSA signature itself.
    """
    packets = list(PacketPile.from_bytes(key))
    if any(packet.signature_type in _REVOCATIONS for packet in packets):
        return False
    return any(
        _rsa_verifies(document, made.body, packet.body)
        for made in PacketPile.from_bytes(signature)
        for packet in packets
        if made.tag == Tag.Signature and packet.tag in (Tag.PublicKey, Tag.PublicSubkey)
    )


def _rsa_verifies(document: bytes, signature: bytes, key: bytes) -> bool:
    algorithm = _RSA_SIGNATURES.get(signature[:4])
    if algorithm is None or (key[:1], key[5:6]) != (b"\4", b"\1"):
        return False
    modulus, rest = _number(key[6:])
    exponent, _ = _number(rest)
    hashed = signature[: 6 + int.from_bytes(signature[4:6])]
    rest = signature[len(hashed) :]
    # Past the unhashed subpackets and the first two bytes of the digest.
    value, _ = _number(rest[2 + int.from_bytes(rest[:2]) + 2 :])
    signed = document + hashed + b"\4\xff" + len(hashed).to_bytes(4)
    try:
        public = rsa.RSAPublicNumbers(
            int.from_bytes(exponent), int.from_bytes(modulus)
        ).public_key()
        public.verify(value.rjust(len(modulus), b"\0"), signed, padding.PKCS1v15(), algorithm)
    except (InvalidSignature, ValueError):
        return False
    return True


def _number(data: bytes) -> tuple[bytes, bytes]:
    """The bytes of a number that starts with its length in bits, and what follows it."""
    end = 2 + (int.from_bytes(data[:2]) + 7) // 8
    return data[2:end], data[end:]
