"""A program: `forwarder.py MCP_JSON` prints a port, and passes its requests to the daemon with the token added.

For clients that cannot send a token. Every other header goes on as it came, Host and Origin too.
"""

import contextlib
import http.client
import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        found = json.loads(Path(sys.argv[1]).read_bytes())
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", found["port"])) as daemon:
            daemon.putrequest(self.command, self.path, skip_host=True, skip_accept_encoding=True)
            for name, value in [*self.headers.items(), ("Authorization", f"Bearer {found['token']}")]:
                daemon.putheader(name, value)
            daemon.endheaders(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            response = daemon.getresponse()
            self.send_response_only(response.status)
            for name, value in response.getheaders():
                if name.lower() != "transfer-encoding":
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(response.read())

    do_GET = do_DELETE = do_POST


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        print(server.server_port, flush=True)
        server.serve_forever()
