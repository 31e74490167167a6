#!/usr/bin/env python3
"""Serves map tiles of any expression over some rasters, to this machine only.

    tile_server.py dem=elevation.tif nir=scene.tif:4 red=scene.tif:3
    curl -o tile.png 'http://127.0.0.1:8000/2/1/1.png?expression=hillshade(dem)&colormap=gray&range=0:255'

The tiles follow the first raster's own rows and columns, as Leaflet's CRS.Simple does: zoom 0 shows all of it in one
tile. A URL can use the inputs that are named here, and cannot name a file.
"""

import argparse
import json
import math
import re
import subprocess
import tempfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

TILE_SIDE = 256


class Tiles:
    """One gpuc for all the tiles, so that the device, the kernels and the files stay open."""

    def __init__(self, inputs: list[str], folder: Path) -> None:
        self.output = folder / "tile.png"
        self.gpuc = subprocess.Popen(["gpuc", "calc", "--request", "-", "--align", "nearest", *inputs], text=True,
                                     stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        name, _, path = inputs[0].partition("=")
        shape = self.ask(expression=name)["shape"]
        self.height, self.width = shape[1:3] if "*" in path else shape[:2]
        self.native_zoom = max(0, math.ceil(math.log2(max(self.height, self.width) / TILE_SIDE)))

    def ask(self, **request: Any) -> dict[str, Any]:
        assert self.gpuc.stdin and self.gpuc.stdout
        print(json.dumps(request), file=self.gpuc.stdin, flush=True)
        answer: dict[str, Any] = json.loads(self.gpuc.stdout.readline())
        if answer["status"] != "ok":
            raise ValueError(answer["error"])
        return answer

    def draw(self, zoom: int, x: int, y: int, query: dict[str, str]) -> bytes | None:
        """None if the tile lies outside the raster."""
        side = (TILE_SIDE << self.native_zoom) >> zoom
        if side == 0 or x * side >= self.width or y * side >= self.height:
            return None
        # Without a range, each tile would stretch its own values, and neighbours would not match.
        self.ask(expression=query.get("expression", ""), colormap=query.get("colormap", "viridis"),
                 range=query.get("range", "0:255"), window=[x * side, y * side, side, side], size=TILE_SIDE,
                 output=str(self.output))
        return self.output.read_bytes()


def handler_for(tiles: Tiles) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        timeout = 5  # A browser may open a connection and send nothing.

        def do_GET(self) -> None:
            # Another site's page could otherwise read the tiles, by DNS rebinding.
            if self.headers.get("Host", "").split(":")[0] not in ("127.0.0.1", "localhost"):
                return self.answer(403, b"use 127.0.0.1 or localhost\n")
            url = urlsplit(self.path)
            place = re.fullmatch(r"/([0-9]{1,2})/([0-9]{1,9})/([0-9]{1,9})\.png", url.path)
            try:
                png = place and tiles.draw(int(place[1]), int(place[2]), int(place[3]), dict(parse_qsl(url.query)))
            except ValueError as error:
                return self.answer(400, f"{error}\n".encode())
            if not png:
                return self.answer(404, b"no such tile\n")
            self.answer(200, png, "image/png")

        def answer(self, status: int, body: bytes, kind: str = "text/plain; charset=utf-8") -> None:
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("X-Content-Type-Options", "nosniff")
            self.end_headers()
            self.wfile.write(body)

    return Handler


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inputs", nargs="+", metavar="NAME=FILE[:BAND]")
    parser.add_argument("--port", type=int, default=8000, help="0 takes any that is free")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        try:
            server = HTTPServer(("127.0.0.1", arguments.port), handler_for(Tiles(arguments.inputs, Path(folder))))
            print(f"serving on http://127.0.0.1:{server.server_port}/", flush=True)
            server.serve_forever()
        except (OSError, ValueError) as error:
            parser.exit(1, f"{parser.prog}: {error}\n")
        except KeyboardInterrupt:
            pass


if __name__ == "__main__":
    main()
