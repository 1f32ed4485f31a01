"""Implements arithmetic on IP address prefixes."""

import re
from functools import lru_cache
from ipaddress import IPv6Address

from msgspec import Struct

from iac_core.functions.definitions import Family, number, text
from iac_core.functions.refusals import ArgumentError, integer, shown, whole
from iac_core.values.model import ListValue, Value
from iac_core.values.numbers import Number
from iac_core.values.types import BOOL, STRING, list_of

family = Family()

# Leading zeros are allowed and mean nothing, which `ipaddress` would refuse.
_IPV4 = re.compile(r"\.".join([r"0*([0-9]{1,3})"] * 4))
_LENGTH = re.compile(r"0*([0-9]{1,3})")
_MAPPED = 0xFFFF
_OCTETS = [str(octet) for octet in range(256)]


class _Network(Struct, frozen=True):
    first: int
    length: int
    bits: int

    @property
    def size(self) -> int:
        return 1 << (self.bits - self.length)

    def as_ipv4(self) -> "_Network":
        """An IPv4-mapped network counts as the IPv4 one that it stands for."""
        if self.bits == 128 and self.first >> 32 == _MAPPED:
            return _Network(self.first & 0xFFFFFFFF, self.length - 96, 32)
        return self


def _address(text: str) -> _Network | None:
    if match := _IPV4.fullmatch(text):
        octets = list(map(int, match.groups()))
        return _Network(int.from_bytes(bytes(octets)), 32, 32) if max(octets) < 256 else None
    if ":" not in text or "%" in text:
        return None
    try:
        return _Network(int(IPv6Address(re.sub(r"\b0+\B", "", text))), 128, 128)
    except ValueError:
        return None


@lru_cache(maxsize=1024)
def _network(text: str, argument: int = 0) -> _Network:
    address_text, _, length_text = text.partition("/")
    address, length = _address(address_text), _LENGTH.fullmatch(length_text)
    if address is None or length is None or int(length[1]) > address.bits:
        template = '{} is not an address prefix such as "10.0.0.0/16"'
        raise ArgumentError(template, shown(text), argument=argument)
    spare = address.bits - int(length[1])
    return _Network(address.first >> spare << spare, int(length[1]), address.bits)


def _unmapped(text: str) -> _Network:
    """Parses a prefix and refuses an IPv4-mapped one, for which OpenTofu's result is nonsense."""
    network = _network(text)
    if network.as_ipv4() is not network:
        raise ArgumentError("write this IPv4-mapped prefix as an IPv4 one", argument=0)
    return network


def _address_text(address: int, bits: int) -> str:
    if bits == 32 or address >> 32 == _MAPPED:
        a, b, c, d = (address & 0xFFFFFFFF).to_bytes(4)
        return f"{_OCTETS[a]}.{_OCTETS[b]}.{_OCTETS[c]}.{_OCTETS[d]}"
    return str(IPv6Address(address))


def _network_text(first: int, length: int, bits: int) -> str:
    if bits == 128 and first >> 32 == _MAPPED:
        length -= 96
    return f"{_address_text(first, bits)}/{length}"


def _too_long(length: int, bits: int, argument: int) -> ArgumentError:
    template = "a prefix of {} bits does not fit in an address of {}"
    return ArgumentError(template, length, bits, argument=argument)


@family.define("cidrhost", text("prefix"), number("host"))
def cidrhost(prefix: str, host: Number) -> str:
    network = _unmapped(prefix)
    host = integer(host, 1)
    if not -network.size <= host < network.size:
        raise ArgumentError("{} has no host number {}", shown(prefix), host, argument=1)
    return _address_text(network.first + host % network.size, network.bits)


@family.define("cidrnetmask", text("prefix"))
def cidrnetmask(prefix: str) -> str:
    network = _network(prefix)
    if network.as_ipv4().bits != 32:
        raise ArgumentError("only an IPv4 prefix has a netmask", argument=0)
    return _address_text((1 << network.bits) - network.size, network.bits)


@family.define("cidrsubnet", text("prefix"), number("newbits"), number("netnum"))
def cidrsubnet(prefix: str, newbits: Number, netnum: Number) -> str:
    network = _network(prefix)
    if type(newbits) is not int or type(netnum) is not int:
        newbits, netnum = integer(newbits, 1), integer(netnum, 2)
    length, bits = network.length + newbits, network.bits
    if not 0 <= length <= bits:
        raise _too_long(length, bits, 1)
    if netnum < 0 or (netnum.bit_length() > newbits and netnum):
        raise ArgumentError("{} new bits leave no room for subnet {}", newbits, netnum, argument=2)
    return _network_text(network.first | netnum << (bits - length), length, bits)


@family.define("cidrsubnets", text("prefix"), variadic=number("newbits"), returns=list_of(STRING))
def cidrsubnets(prefix: str, *extensions: Number) -> Value:
    network = _unmapped(prefix)
    free = network.first
    if extensions and not free:
        raise ArgumentError(
            "OpenTofu cannot divide a network that starts at address zero", argument=0
        )
    subnets = []
    for position, newbits in enumerate(extensions, 1):
        length = network.length + whole(newbits, position)
        if length <= network.length:
            raise ArgumentError("a prefix must be extended by at least 1 bit", argument=position)
        if length > network.bits:
            raise _too_long(length, network.bits, position)
        size = 1 << (network.bits - length)
        first = free + -free % size
        free = first + size
        if free > network.first + network.size:
            template = "{} has no room left for a /{} subnet"
            raise ArgumentError(template, shown(prefix), length, argument=position)
        subnets.append(_network_text(first, length, network.bits))
    return ListValue(list_of(STRING), subnets)


@family.define("cidrcontains", text("prefix"), text("address"), returns=BOOL, nullable=True)
def cidrcontains(prefix: str, address: str) -> bool:
    outer = _network(prefix).as_ipv4()
    inner = (_address(address) or _network(address, 1)).as_ipv4()
    if inner.bits != outer.bits:
        raise ArgumentError("one argument is IPv4 and the other IPv6")
    return outer.first <= inner.first and inner.first + inner.size <= outer.first + outer.size
