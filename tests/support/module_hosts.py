"""A module registry and file server on loopback, and git repositories on disk."""

import io
import json
import os
import subprocess
import tarfile

from tests.support.folders import write
from tests.support.servers import Handler, Server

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


class _Handler(Handler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers.get("Authorization")))
        self.reply(*self.server.pages.get(self.path.partition("?")[0], (404, {}, b"")))


class ModuleHost(Server):
    def __init__(self):
        super().__init__(_Handler)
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
