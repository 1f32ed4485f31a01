"""Reaches an SSH server through an HTTP or SOCKS5 proxy."""

import asyncio
import socket
from base64 import b64encode

import socks

from iac_core.provisioners.connection import Login, Proxy

_SECONDS = 15
_LONGEST_ANSWER = 1 << 16


async def through_proxy(proxy: Proxy, login: Login) -> socket.socket:
    """Returns a socket that is connected to the login's host, or raises `OSError`."""
    return await asyncio.to_thread(_by_socks if proxy.is_socks else _by_http, proxy, login)


def _by_socks(proxy: Proxy, login: Login) -> socket.socket:
    with socks.create_connection(
        (login.host, login.port),
        timeout=_SECONDS,
        proxy_type=socks.SOCKS5,
        proxy_addr=proxy.host,
        proxy_port=proxy.port,
        proxy_username=proxy.user or None,
        proxy_password=proxy.password or None,
    ) as tunnel:
        return socket.socket(fileno=tunnel.detach())


def _by_http(proxy: Proxy, login: Login) -> socket.socket:
    """Reads the answer byte by byte. Libraries buffer it, and swallow the server's greeting."""
    if not login.host.isprintable():
        raise OSError("the host's name holds a control character")
    target = f"[{login.host}]:{login.port}" if ":" in login.host else f"{login.host}:{login.port}"
    lines = [f"CONNECT {target} HTTP/1.1", f"Host: {target}"]
    if proxy.user:
        credentials = b64encode(f"{proxy.user}:{proxy.password}".encode()).decode()
        lines.append(f"Proxy-Authorization: Basic {credentials}")
    with socket.create_connection((proxy.host, proxy.port), _SECONDS) as tunnel:
        tunnel.sendall("\r\n".join([*lines, "", ""]).encode())
        answer = bytearray()
        while not answer.endswith(b"\r\n\r\n"):
            if len(answer) > _LONGEST_ANSWER or not (byte := tunnel.recv(1)):
                raise OSError("the proxy gave no HTTP answer")
            answer += byte
        if answer.split()[1:2] != [b"200"]:
            raise OSError(f"the proxy answered {answer.splitlines()[0].decode(errors='replace')}")
        return tunnel.dup()
