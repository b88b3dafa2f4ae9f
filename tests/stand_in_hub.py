"""A Hub on loopback. It answers the calls that huggingface_hub's source makes to push and to download."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from huggingface_hub import RepoCard

USER, TOKEN, READ_TOKEN = "me", "hf_writeSecret123", "hf_readSecret456"
_REPO = r"(?P<id>[\w.-]+/[\w.-]+?)"
_API, _SITE = rf"/api/(?P<kind>model|dataset|space)s/{_REPO}", rf"/(?:(?P<kind>dataset|space)s/)?{_REPO}"


@dataclass
class Repository:
    private: bool
    files: dict = field(default_factory=dict)
    commits: int = 0

    @property
    def sha(self):
        return hashlib.sha1(f"{id(self)}/{self.commits}".encode()).hexdigest()


class Refused(Exception):
    pass


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        path = unquote(urlsplit(self.path).path)
        self.server.asked.append(path)
        routes = {
            "/api/whoami-v2": self.whoami,
            "/api/repos/create": self.create,
            "/api/validate-yaml": self.validate,
            rf"{_API}/preupload/main": self.preupload,
            rf"{_API}/commit/main": self.commit,
            rf"{_API}/tree/\w+(?:/(?P<under>.+))?": self.tree,
            rf"{_API}(?:/revision/\w+)?": self.info,
            rf"{_SITE}\.git/info/lfs/objects/batch": self.lfs_batch,
            r"/lfs/(?P<oid>\w+)": self.lfs_upload,
            rf"{_SITE}/resolve/\w+/(?P<name>.+)": self.download,
        }
        if self.server.breaks_at and self.server.breaks_at in path:
            return  # with no reply
        status, headers = 200, {}
        try:
            matches = ((action, re.fullmatch(route, path)) for route, action in routes.items())
            action, found = next(((action, found) for action, found in matches if found), (None, None))
            if not found:
                raise Refused(404, "RepoNotFound")
            reply = action(**found.groupdict())
        except Refused as refusal:
            status, code, *more = refusal.args
            # As a careless proxy might, it quotes the token.
            reply = {"error": f"{code} for {self.token}", **dict(more)}
            headers = {"X-Error-Code": code, "X-Error-Message": reply["error"]}
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        headers |= {"Content-Length": len(data), "ETag": f'"{hashlib.sha1(data).hexdigest()}"'}
        self.send_response(status)
        for name, value in (headers | getattr(self, "commit_header", {})).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    do_GET = do_HEAD = do_POST = do_PUT = answer

    def whoami(self):
        if self.token not in (TOKEN, READ_TOKEN):
            raise Refused(401, "Invalid credentials")
        return {"name": USER, "type": "user", "orgs": []}

    def check_write(self, id):
        if self.token != TOKEN or not id.startswith(f"{USER}/"):
            raise Refused(403, "Forbidden")

    def repository(self, kind, id):
        found = self.server.repositories.get((kind or "model", id))
        if not found or (found.private and self.token not in (TOKEN, READ_TOKEN)):
            raise Refused(404, "RepoNotFound")
        return found

    def create(self):
        asked = json.loads(self.body)
        kind, id = asked.get("type", "model"), f"{asked['organization'] or USER}/{asked['name']}"
        self.check_write(id)
        url = f"{self.server.address}/{'' if kind == 'model' else kind + 's/'}{id}"
        if (kind, id) in self.server.repositories:
            raise Refused(409, "Exists", ("url", url))
        self.server.repositories[kind, id] = Repository(private=asked.get("visibility") == "private")
        return {"url": url}

    def validate(self):
        if RepoCard(json.loads(self.body)["content"]).data.get("license") == "no-such-licence":
            raise Refused(400, "Invalid", ("errors", [{"message": "license must be a known one"}]))
        return {}

    def info(self, kind, id):
        found = self.repository(kind, id)
        return {
            "id": id,
            "sha": found.sha,
            "private": found.private,
            "siblings": [{"rfilename": n} for n in found.files],
        }

    def tree(self, kind, id, under):
        files = self.repository(kind, id).files
        listed = [name for name in files if not under or name.startswith(f"{under}/")]
        if under and not listed:
            raise Refused(404, "EntryNotFound")
        return [
            {"type": "file", "path": name, "size": len(files[name]), "oid": hashlib.sha1(files[name]).hexdigest()}
            for name in listed
        ]

    def preupload(self, kind, id):
        self.check_write(id)
        files = json.loads(self.body)["files"]
        modes = ("lfs" if b"\0" in base64.b64decode(each["sample"]) else "regular" for each in files)
        pairs = zip(files, modes, strict=True)
        return {"files": [{"path": each["path"], "uploadMode": mode, "shouldIgnore": False} for each, mode in pairs]}

    def lfs_batch(self, kind, id):
        self.check_write(id)
        objects = json.loads(self.body)["objects"]
        for each in objects:
            each["actions"] = {"upload": {"href": f"{self.server.address}/lfs/{each['oid']}"}}
        return {"objects": objects}

    def lfs_upload(self, oid):
        self.server.blobs[hashlib.sha256(self.body).hexdigest()] = self.body
        return {}

    def commit(self, kind, id):
        self.check_write(id)
        found = self.repository(kind, id)
        for line in map(json.loads, self.body.splitlines()):
            key, value = line["key"], line["value"]
            if key == "file":
                found.files[value["path"]] = base64.b64decode(value["content"])
            elif key == "lfsFile":
                found.files[value["path"]] = self.server.blobs[value["oid"]]
            elif key == "deletedFile":
                del found.files[value["path"]]
        found.commits += 1
        return {"commitUrl": f"{self.server.address}/{id}/commit/{found.sha}", "commitOid": found.sha}

    def download(self, kind, id, name):
        found = self.repository(kind, id)
        self.commit_header = {"X-Repo-Commit": found.sha}
        if name not in found.files:
            raise Refused(404, "EntryNotFound")
        return found.files[name]


@contextmanager
def stand_in_hub():
    """Set its `breaks_at` to part of a path, and it hangs up on calls to that path."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as hub:
        hub.address = f"http://127.0.0.1:{hub.server_port}"
        hub.repositories, hub.blobs, hub.asked, hub.breaks_at = {}, {}, [], None
        threading.Thread(target=hub.serve_forever, args=[0.05], daemon=True).start()
        yield hub
        hub.shutdown()
