"""Sits between apiserver-2 and etcd, and can silence one watch while reads and writes go on.

usage: etcd_proxy.py FOLDER. While FOLDER holds a file named after an etcd resource, such as
"deployments", the events of that resource's watch are swallowed. What happens once the file is
gone depends on the word it held: after "freeze" the connection is closed, so the API server
catches up; after "lose" the stream just carries on, so its cache keeps a hole.
"""

from __future__ import annotations

import asyncio
import re
import sys
from pathlib import Path

DATA, WINDOW_UPDATE = 0, 8
PREFACE_BYTES, HEADER_BYTES, GRPC_PREFIX_BYTES = 24, 9, 5
WATCH_CREATE = re.compile(rb"\n.\n./registry/(?:[a-z0-9.]+/)*?([a-z]+)/\x12", re.DOTALL)


class Connection:
    def __init__(self, control: Path) -> None:
        self.control = control
        self.watched: dict[bytes, str] = {}  # HTTP/2 stream id -> resource
        self.frozen: set[bytes] = set()

    def order(self, stream: bytes) -> str:
        try:
            return (self.control / self.watched[stream]).read_text()
        except (KeyError, FileNotFoundError):
            return ""

    async def to_etcd(self, client: asyncio.StreamReader, etcd: asyncio.StreamWriter) -> None:
        etcd.write(await client.readexactly(PREFACE_BYTES))
        while True:
            header, body = await read_frame(client)
            if header[3] == DATA and (create := WATCH_CREATE.match(body, GRPC_PREFIX_BYTES)):
                self.watched[header[5:]] = create[1].decode()
            etcd.write(header + body)
            await etcd.drain()

    async def to_client(self, etcd: asyncio.StreamReader, back: asyncio.StreamWriter,
                        client: asyncio.StreamWriter) -> None:
        while True:
            header, body = await read_frame(etcd)
            stream = header[5:]
            order = self.order(stream) if header[3] == DATA and body else ""
            if order == "freeze":
                self.frozen.add(stream)
            if order or (header[3] == DATA and body and stream in self.frozen):
                # Return the flow-control credit, or etcd would stall the other streams too.
                credit = len(body).to_bytes(4, "big")
                for target in (bytes(4), stream):
                    back.write(bytes([0, 0, 4, WINDOW_UPDATE, 0]) + target + credit)
                continue
            client.write(header + body)
            await client.drain()

    async def until_thawed(self) -> None:
        while all(self.order(stream) for stream in self.frozen):
            await asyncio.sleep(0.5)


async def read_frame(reader: asyncio.StreamReader) -> tuple[bytes, bytes]:
    header = await reader.readexactly(HEADER_BYTES)
    return header, await reader.readexactly(int.from_bytes(header[:3], "big"))


async def relay(client_in: asyncio.StreamReader, client_out: asyncio.StreamWriter) -> None:
    try:
        etcd_in, etcd_out = await asyncio.open_connection("127.0.0.1", 2379)
    except OSError:
        client_out.close()  # Left open, it would keep gRPC waiting for 20 s before it dials again.
        return
    connection = Connection(Path(sys.argv[1]))
    tasks = [asyncio.create_task(job) for job in (
        connection.to_etcd(client_in, etcd_out),
        connection.to_client(etcd_in, etcd_out, client_out),
        connection.until_thawed())]
    await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    client_out.close()
    etcd_out.close()


async def main() -> None:
    async with await asyncio.start_server(relay, "127.0.0.1", 2479) as server:
        await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
