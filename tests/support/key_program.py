"""A program for the `external` key provider and method. Its first argument says which it is."""

import hashlib
import json
import os
import sys
from base64 import b64decode, b64encode

role, secret = sys.argv[1], sys.argv[2].encode()
magic = "Key-Provider" if role == "keys" else "Encryption-Method"
print(json.dumps({"magic": f"OpenTofu-External-{magic}", "version": 1}), flush=True)
request = json.load(sys.stdin)
if os.path.exists("refuse"):
    sys.exit(f"The safe is shut. {request}")


def key_of(salt):
    return b64encode(hashlib.sha256(secret + salt.encode()).digest()).decode()


if role == "keys":
    salt = os.urandom(8).hex()
    keys = {"encryption_key": key_of(salt)}
    # OpenTofu 1.11 asks for a new key with an object, though its manual says null.
    if stored := request and request["external_data"]:
        keys["decryption_key"] = key_of(stored["salt"])
    print(json.dumps({"keys": keys, "meta": {"external_data": {"salt": salt}}}))
else:
    payload = b64decode(request["payload"])
    stream = hashlib.shake_128(secret + b64decode(request.get("key", ""))).digest(len(payload))
    mixed = bytes(a ^ b for a, b in zip(payload, stream, strict=True))
    print(json.dumps({"payload": b64encode(mixed).decode()}))
