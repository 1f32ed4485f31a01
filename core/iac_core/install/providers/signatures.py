"""OpenPGP signatures on checksums. The keys are trusted because the registry gave them.

rPGP checks the mathematics and a subkey's binding, and leaves to us which keys and hashes count.
That suits a release, which is older than the self-signatures of a key that has been renewed since.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

from openpgp.composed import DetachedSignature, SignedPublicKey
from openpgp.errors import Error
from openpgp.packet import PublicKey, PublicSubkey, Signature

from iac_core.diagnostics import error

_Key = PublicKey | PublicSubkey

_HASHES = ("sha224", "sha256", "sha384", "sha512", "sha3-256", "sha3-512")
_FEWEST_BITS = 2048


def is_signed(
    document: bytes, signature: bytes, armored_keys: Sequence[str], *, allow_expired: bool = True
) -> bool:
    """Says whether any signature in the file is by one of the keys.

    Raises `DiagnosticError` if that cannot be told, because of a key's curve.
    """
    unchecked: list[str] = []
    for detached, certificate in product(_signatures(signature), _certificates(armored_keys)):
        if _counts(detached.signature, certificate, allow_expired):
            with suppress(Error):
                detached.verify(certificate, document)
                return True
            unchecked += _unsupported_curves(detached.signature, certificate)
    if unchecked:
        raise error(
            "Cannot check provider signature",
            f"Its checksums are signed with a key on the curve {unchecked[0]}, which iac-tui does "
            "not support. Install the provider from a mirror, or with OpenTofu.",
        )
    return False


def _signatures(data: bytes) -> list[DetachedSignature]:
    with suppress(Error):
        return DetachedSignature.from_bytes_many(data)
    return []


def _certificates(armored_keys: Sequence[str]) -> Iterator[SignedPublicKey]:
    for armored in armored_keys:
        with suppress(Error):
            yield from SignedPublicKey.from_armor_many(armored)[0]


def _unsupported_curves(made: Signature, certificate: SignedPublicKey) -> Iterator[str]:
    subkeys = [subkey.key for subkey in certificate.public_subkeys if _names(made, subkey.key)]
    for parameters in (certificate.primary_key.public_params, *(k.public_params for k in subkeys)):
        # rPGP refuses half of all valid signatures on secp256k1: those whose S is the larger one.
        if parameters.is_supported is False or parameters.curve == "secp256k1":
            yield parameters.curve or parameters.curve_oid or parameters.kind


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
    """Says whether the signature names this key as its maker."""
    return (
        key.key_id in signature.issuer_key_id() or key.fingerprint in signature.issuer_fingerprint()
    )


def _is_sound(key: _Key, statements: list[Signature]) -> bool:
    bits = key.public_params.rsa_bits or key.public_params.dsa_bits
    is_revoked = any(statement.typ() == "subkey-revocation" for statement in statements)
    return not is_revoked and (bits is None or bits >= _FEWEST_BITS)


def _newest(statements: list[Signature]) -> Signature | None:
    """Returns the newest statement about a key. Revoking a user's name is not one."""
    about_key = (s for s in statements if s.typ() != "cert-revocation")
    return max(about_key, key=lambda statement: statement.created() or 0, default=None)


def _may_sign(statements: list[Signature]) -> bool:
    newest = _newest(statements)
    return newest is not None and newest.key_flags().sign


def _has_expired(key: _Key, statements: list[Signature]) -> bool:
    newest = _newest(statements)
    lifetime = newest.key_expiration_time() if newest else None
    return bool(lifetime and key.created_at + lifetime < time.time())
