import base64

import pytest
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from iac_core.diagnostics import DiagnosticError
from iac_core.values.quoting import quote
from tests.support.expressions import value_of


@pytest.fixture(scope="module")
def key():
    return rsa.generate_private_key(65537, 2048)


def decrypt(ciphertext, key, format=PrivateFormat.PKCS8):
    pem = key.private_bytes(Encoding.PEM, format, NoEncryption()).decode()
    return value_of(f'rsadecrypt("{base64.b64encode(ciphertext).decode()}", {quote(pem)})')


@pytest.mark.parametrize(
    "format", [PrivateFormat.PKCS8, PrivateFormat.TraditionalOpenSSL, PrivateFormat.OpenSSH]
)
def test_any_usual_form_of_key_decrypts(key, format):
    ciphertext = key.public_key().encrypt("pass\0é".encode(), padding.PKCS1v15())
    assert decrypt(ciphertext, key, format) == "pass\0é"


def test_bad_padding_is_an_error_and_not_random_text(key):
    numbers = key.public_key().public_numbers()
    with pytest.raises(DiagnosticError, match="not encrypted with this key"):
        decrypt(pow(12345, numbers.e, numbers.n).to_bytes(256), key)
