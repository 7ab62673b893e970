"""The clients are other people's programs, so they run only where there is no network."""

import fcntl
import socket
import struct

import pytest

from tests.real_clients.clients import PROGRAMS

_GET_FLAGS, _SET_FLAGS, _IS_UP = 0x8913, 0x8914, 1
_INTERFACE = struct.Struct("16sH22x")


@pytest.fixture(scope="session", autouse=True)
def only_loopback():
    if not PROGRAMS.exists():
        pytest.skip("The clients are not installed. Run .ci/real-clients.")
    with socket.socket() as control:
        for _, name in socket.if_nameindex():
            _, flags = _INTERFACE.unpack(fcntl.ioctl(control, _GET_FLAGS, _INTERFACE.pack(name.encode(), 0)))
            if name != "lo" and flags & _IS_UP:
                pytest.skip("This process has a network. Run .ci/real-clients.")
        fcntl.ioctl(control, _SET_FLAGS, _INTERFACE.pack(b"lo", _IS_UP))  # In a new namespace it starts out down.
