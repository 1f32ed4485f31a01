"""GnuPG made the keys in signatures/, and signed the text "data\\n" with them."""

from pathlib import Path

import pytest

from iac_core.diagnostics import DiagnosticError
from iac_core.install.providers.signatures import is_signed

SAMPLES = Path(__file__).with_name("signatures")


def sample(key, signature):
    keys = ["junk", (SAMPLES / f"{key}.asc").read_text()]
    return (SAMPLES / f"{signature}.sig").read_bytes(), keys


@pytest.mark.parametrize(
    ("key", "signature", "has_expired"),
    [
        ("plain", "plain", False),
        ("expired", "data", True),
        ("renewed", "data", False),
        ("subkey-expired", "subkey", True),
        ("subkey-renewed", "subkey", False),
        ("curve", "curve", True),
        ("both", "both-primary", False),
        ("both", "both-subkey", False),
    ],
)
def test_a_release_stays_valid_when_its_key_expires_or_is_renewed(key, signature, has_expired):
    made, keys = sample(key, signature)
    assert is_signed(b"data\n", made, keys)
    assert is_signed(b"data\n", made, keys, allow_expired=False) is not has_expired
    assert not is_signed(b"date\n", made, keys)
    assert not is_signed(b"data\n", made[:-1] + bytes([made[-1] ^ 1]), keys)
    assert not is_signed(b"data\n", made[:-9], keys)


@pytest.mark.parametrize(
    ("key", "signature"),
    [
        ("plain", "curve"),
        ("plain-revoked", "plain"),
        ("curve-subkey-revoked", "curve"),
        ("short", "short"),
        ("weak-hashes", "sha1"),
        ("weak-hashes", "md5"),
    ],
)
def test_a_foreign_revoked_or_weak_key_or_a_weak_hash_vouches_for_nothing(key, signature):
    assert not is_signed(b"data\n", *sample(key, signature))


@pytest.mark.parametrize(
    ("key", "signature"),
    [
        ("both-unbound", "both-subkey"),
        ("both-misbound", "both-subkey"),
        ("both-not-for-signing", "both-subkey"),
        ("both-not-for-signing", "both-primary"),
    ],
)
def test_a_key_counts_only_if_its_owner_has_bound_it_for_signing(key, signature):
    assert not is_signed(b"data\n", *sample(key, signature))


@pytest.mark.parametrize("curve", ["brainpool", "secp256k1"])
def test_a_curve_that_cannot_be_checked_is_named_and_not_called_wrong(curve):
    with pytest.raises(DiagnosticError, match=f"Cannot check.*{curve}"):
        is_signed(b"data\n", *sample(curve, curve))


@pytest.mark.parametrize("first", ["curve", "brainpool", "sha1"])
def test_every_signature_in_a_file_is_tried(first):
    own, keys = sample("plain", "plain")
    foreign, more_keys = sample("brainpool", first)
    assert is_signed(b"data\n", foreign + own, more_keys + keys)
    assert not is_signed(b"date\n", foreign + own, keys)
