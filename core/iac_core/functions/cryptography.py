"""Implements the functions for UUIDs, password hashes and decryption."""

import re
import uuid

from iac_core.functions.definitions import Family, FunctionEnvironment, number, text
from iac_core.functions.encodings import from_base64
from iac_core.functions.refusals import ArgumentError, shown, whole
from iac_core.values.model import Unknown, Value
from iac_core.values.numbers import Number
from iac_core.values.types import STRING

family = Family()

_NAMESPACES = {
    "dns": uuid.NAMESPACE_DNS,
    "url": uuid.NAMESPACE_URL,
    "oid": uuid.NAMESPACE_OID,
    "x500": uuid.NAMESPACE_X500,
}
_HYPHENATED = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_UUID = re.compile(
    f"(?:urn:uuid:)?({_HYPHENATED})|.({_HYPHENATED}).|([0-9a-f]{{32}})", re.IGNORECASE | re.ASCII
)
_USUAL_COST = 10


@family.define("uuid", surrounded=True)
def random_uuid(where: FunctionEnvironment) -> Value:
    return Unknown(STRING) if where.pure else str(uuid.uuid4())


@family.define("uuidv5", text("namespace"), text("name"))
def uuidv5(namespace: str, name: str) -> str:
    if namespace in _NAMESPACES:
        return str(uuid.uuid5(_NAMESPACES[namespace], name))
    if match := _UUID.fullmatch(namespace):
        return str(uuid.uuid5(uuid.UUID(match[1] or match[2] or match[3]), name))
    raise ArgumentError("{} is not dns, url, oid, x500 or a UUID", shown(namespace), argument=0)


@family.define("bcrypt", text("password"), variadic=number("cost"), surrounded=True)
def bcrypt(where: FunctionEnvironment, password: str, *costs: Number) -> Value:
    if where.pure:
        return Unknown(STRING)
    # bcrypt is a native library, which the UUID functions need not load.
    from bcrypt import gensalt, hashpw

    if len(costs) > 1:
        raise ArgumentError("it takes a password and at most one cost", argument=2)
    cost = whole(costs[0], 1) if costs else _USUAL_COST
    if cost > 31:
        raise ArgumentError("the cost can be at most 31", argument=1)
    if len(password.encode()) > 72:
        raise ArgumentError("the password can be at most 72 bytes", argument=0)
    return hashpw(password.encode(), gensalt(cost if cost >= 4 else _USUAL_COST, b"2a")).decode()


@family.define("rsadecrypt", text("ciphertext"), text("private_key"))
def rsadecrypt(ciphertext: str, private_key: str) -> str:
    # cryptography is slow to load, and only this function needs it.
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
    from cryptography.hazmat.primitives.serialization import (
        load_pem_private_key,
        load_ssh_private_key,
    )

    data = from_base64(ciphertext)
    load = load_ssh_private_key if "BEGIN OPENSSH" in private_key else load_pem_private_key
    try:
        key = load(private_key.encode(), None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise ArgumentError(
            "an unencrypted private key in PEM form is needed", argument=1
        ) from None
    if not isinstance(key, RSAPrivateKey):
        raise ArgumentError("the key is not an RSA key", argument=1)
    # OpenSSL answers bad padding with random bytes, so a wrong key would give a wrong secret.
    numbers = key.private_numbers()
    modulus, size = numbers.public_numbers.n, (key.key_size + 7) // 8
    block = pow(int.from_bytes(data), numbers.d, modulus).to_bytes(size)
    padding, separator, message = block[2:].partition(b"\0")
    fits = len(data) <= size and int.from_bytes(data) < modulus
    if not (fits and block.startswith(b"\0\2") and len(padding) >= 8 and separator):
        raise ArgumentError("the text was not encrypted with this key and PKCS #1 v1.5 padding")
    return message.decode(errors="replace")
