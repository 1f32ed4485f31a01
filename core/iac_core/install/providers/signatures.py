"""OpenPGP signatures on checksums. The keys are trusted because the registry gave them.

rPGP checks the mathematics and a subkey's binding, and leaves to us which keys and hashes count.
That suits a release, which is older than the self-signatures of a key that has been renewed since.
"""

import time
from collections.abc import Sequence
from contextlib import suppress

from openpgp.composed import DetachedSignature, SignedPublicKey
from openpgp.errors import Error
from openpgp.packet import PublicKey, PublicSubkey, Signature

_Key = PublicKey | PublicSubkey

_HASHES = ("sha224", "sha256", "sha384", "sha512", "sha3-256", "sha3-512")
_FEWEST_BITS = 2048


def is_signed(
    document: bytes, signature: bytes, armored_keys: Sequence[str], *, allow_expired: bool = True
) -> bool:
    for armored in armored_keys:
        with suppress(Error):
            detached = DetachedSignature.from_bytes(signature)
            for certificate in SignedPublicKey.from_armor_many(armored)[0]:
                if _counts(detached.signature, certificate, allow_expired):
                    detached.verify(certificate, document)
                    return True
    return False


def _counts(made: Signature, certificate: SignedPublicKey, allow_expired: bool) -> bool:
    primary, details = certificate.primary_key, certificate.details
    if made.typ() not in ("binary", "text") or made.hash_alg() not in _HASHES:
        return False
    subkeys = [(s.key, s.signatures) for s in certificate.public_subkeys if _names(made, s.key)]
    if details.revocation_signatures or not (subkeys or _names(made, primary)):
        return False
    about_users = [s for user in details.users for s in user.signatures]
    # A key's flags and lifetime are stated with its users' names, until version 6 of the format.
    about_primary = about_users if certificate.version < 6 else details.direct_signatures
    chain: list[tuple[_Key, list[Signature]]]
    chain = [(primary, [s for s in about_primary if _names(s, primary)]), *subkeys]
    return _may_sign(chain[-1][1]) and all(
        _is_sound(key, statements) and (allow_expired or not _has_expired(key, statements))
        for key, statements in chain
    )


def _names(signature: Signature, key: _Key) -> bool:
    """Whether the signature says that this key made it."""
    return (
        key.key_id in signature.issuer_key_id() or key.fingerprint in signature.issuer_fingerprint()
    )


def _is_sound(key: _Key, statements: list[Signature]) -> bool:
    bits = key.public_params.rsa_bits or key.public_params.dsa_bits
    is_revoked = any(statement.typ() == "subkey-revocation" for statement in statements)
    return not is_revoked and (bits is None or bits >= _FEWEST_BITS)


def _newest(statements: list[Signature]) -> Signature | None:
    """That a user's name has been withdrawn says nothing of the key."""
    about_key = (s for s in statements if s.typ() != "cert-revocation")
    return max(about_key, key=lambda statement: statement.created() or 0, default=None)


def _may_sign(statements: list[Signature]) -> bool:
    newest = _newest(statements)
    return newest is not None and newest.key_flags().sign


def _has_expired(key: _Key, statements: list[Signature]) -> bool:
    newest = _newest(statements)
    lifetime = newest.key_expiration_time() if newest else None
    return bool(lifetime and key.created_at + lifetime < time.time())
