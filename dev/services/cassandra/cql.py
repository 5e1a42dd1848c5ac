"""Runs the statement on standard input at consistency ALL: cql.py ADDRESS PORT [FOLDER_OF_PEM_FILES]."""

import socket
import ssl
import struct
import sys

ERROR, STARTUP, AUTHENTICATE, QUERY, AUTH_RESPONSE = 0, 1, 3, 7, 15
ALL = 5


def sized(length_format: str, content: bytes) -> bytes:
    return struct.pack(length_format, len(content)) + content


def ask(connection: socket.socket, opcode: int, body: bytes) -> int:
    connection.sendall(struct.pack(">BBhB", 4, 0, 0, opcode) + sized(">i", body))
    with connection.makefile("rb") as stream:
        answer, length = struct.unpack(">4xBi", stream.read(9))
        reply = stream.read(length)
    if answer == ERROR:
        sys.exit(reply[6:].decode(errors="replace"))
    return answer


def main(address: str, port: str, pems: str | None = None) -> None:
    connection = socket.create_connection((address, int(port)), timeout=60)
    if pems:
        context = ssl.create_default_context(cafile=f"{pems}/ca.pem")
        context.load_cert_chain(f"{pems}/ca.pem", f"{pems}/key.pem")
        connection = context.wrap_socket(connection, server_hostname=address)
    if ask(connection, STARTUP, b"\0\1" + sized(">h", b"CQL_VERSION") + sized(">h", b"3.0.0")) == AUTHENTICATE:
        # The role that a new cluster starts with.
        ask(connection, AUTH_RESPONSE, sized(">i", b"\0cassandra\0cassandra"))
    ask(connection, QUERY, sized(">i", sys.stdin.buffer.read()) + struct.pack(">hB", ALL, 0))


main(*sys.argv[1:])
