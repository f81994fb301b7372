"""Usage: front.py ROOT FOLDER LOGIN SSHD

Serves the repositories in ROOT on two free loopback ports, which it prints: by `git http-backend` to
whoever sends LOGIN, and by SSHD with FOLDER/sshd_config. Each request adds a line to FOLDER/requests.
A line `TEXT FAULT [ARGUMENT]` in FOLDER/faults is used up by the first request whose line holds TEXT.
"""

import base64
import http.server
import os
import socketserver
import subprocess
import sys
import threading
import time
from pathlib import Path

ROOT, FOLDER, LOGIN, SSHD = sys.argv[1], Path(sys.argv[2]), sys.argv[3], sys.argv[4]
LOCK = threading.Lock()


def note(request: str) -> list[str]:
    """Logs the request, and returns its fault, if it has one."""
    with LOCK:
        with open(FOLDER / "requests", "a") as log:
            print(round(time.monotonic() * 1000), request, file=log)
        faults = [line.split(maxsplit=2) for line in (FOLDER / "faults").read_text().splitlines()]
        fault: list[str] = next((fault for fault in faults if fault[0] in request), [])
        if fault:
            faults.remove(fault)
            (FOLDER / "faults").write_text("".join(" ".join(left) + "\n" for left in faults))
        return fault[1:]


def hang(handler: socketserver.BaseRequestHandler) -> None:
    note("hung")
    try:
        while handler.request.recv(4096):
            pass
    finally:
        note("hung-up")


class Ssh(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        fault = note("ssh")
        if fault == ["hang"]:
            hang(self)
        elif fault != ["busy"]:
            command = [SSHD, "-i", "-f", str(FOLDER / "sshd_config"), "-E", str(FOLDER / "sshd.log")]
            subprocess.run(command, stdin=self.request, stdout=self.request)


class Http(http.server.BaseHTTPRequestHandler):
    def serve(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        token = self.headers.get("Authorization", " ").split(" ")[1]
        if base64.b64decode(token).decode() != LOGIN:
            note("denied" if token else "anonymous")
            return self.answer(401, ['WWW-Authenticate: Basic realm="git"'], b"")
        extra = ",".join(self.headers.get_all("X-Extra", []))
        fault = note(f"{self.command}{self.path} [{extra}]")
        if fault == ["hang"]:
            return hang(self)
        if fault == ["cut"]:
            return None
        if fault == ["echo"]:
            return self.answer(403, ["Content-Type: text/plain"], f"no {LOGIN}, {token}, {extra}".encode())
        if fault[:1] == ["busy"]:
            return self.answer(429, [f"Retry-After: {wait}" for wait in fault[1:]], b"")
        path, _, query = self.path.partition("?")
        cgi = {"GIT_PROJECT_ROOT": ROOT, "GIT_HTTP_EXPORT_ALL": "1", "REMOTE_USER": "agent",
               "REQUEST_METHOD": self.command, "PATH_INFO": path, "QUERY_STRING": query}
        for name in ("Content-Type", "Content-Encoding", "Git-Protocol"):
            variable = "CONTENT_TYPE" if name == "Content-Type" else "HTTP_" + name.upper().replace("-", "_")
            cgi[variable] = self.headers.get(name, "")
        reply = subprocess.run(["git", "http-backend"], input=body, env=os.environ | cgi, capture_output=True)
        head, _, content = reply.stdout.partition(b"\r\n\r\n")
        if fault != ["cut-reply"]:
            self.answer(int(head[8:11]) if head.startswith(b"Status:") else 200, head.decode().splitlines(),
                        content)

    def answer(self, status: int, headers: list[str], content: bytes) -> None:
        lines = [f"HTTP/1.0 {status} Answer", *headers, f"Content-Length: {len(content)}", "", ""]
        self.wfile.write("\r\n".join(lines).encode() + content)

    do_GET = do_POST = serve


class Server(socketserver.ThreadingTCPServer):
    request_queue_size = 64


web, ssh = Server(("127.0.0.1", 0), Http), Server(("127.0.0.1", 0), Ssh)
threading.Thread(target=ssh.serve_forever).start()
print(web.server_address[1], ssh.server_address[1], flush=True)
web.serve_forever()
