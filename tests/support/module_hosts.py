"""A module registry and file server on loopback, and git repositories on disk."""

import contextlib
import io
import json
import os
import subprocess
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.configurations import write

GIT_ENVIRON = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_ALLOW_PROTOCOL": "file",
}


def git(repository, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(
        ["git", *identity, *arguments], cwd=repository, env=GIT_ENVIRON, text=True
    ).strip()


def commit(repository, files, tag=""):
    """Makes the repository if need be, and returns the commit's id."""
    write(repository, files)
    git(repository, "init", "--quiet", "--initial-branch=main")
    git(repository, "add", ".")
    git(repository, "commit", "--quiet", "--message=change")
    if tag:
        git(repository, "tag", tag)
    return git(repository, "rev-parse", "HEAD")


def tarred(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers.get("Authorization")))
        status, headers, body = self.server.pages.get(self.path.partition("?")[0], (404, {}, b""))
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class ModuleHost(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages, self.requests, self._versions = {}, [], {}

    def serve(self, path, body=b"", headers=None, status=200):
        self.pages[path] = status, headers or {}, body
        return self.url + path

    def publish(self, name, version, location, *, in_header=True):
        self._versions.setdefault(name, []).append({"version": version})
        listing = {"modules": [{"versions": self._versions[name]}]}
        self.serve(f"/v1/{name}/versions", json.dumps(listing).encode())
        download = f"/v1/{name}/{version}/download"
        if in_header:
            self.serve(download, headers={"X-Terraform-Get": location}, status=204)
        else:
            self.serve(download, json.dumps({"location": location}).encode())

    def standing_for(self, *hosts):
        """CLI configuration that sends the hosts' module requests here."""
        services = f'services = {{ "modules.v1" = "{self.url}/v1/" }}'
        return "".join(f'host "{host}" {{\n  {services}\n}}\n' for host in hosts)


@contextlib.contextmanager
def module_host():
    with ModuleHost() as host:
        threading.Thread(target=host.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()
