"""A second host: a network namespace whose only link leads to this one, and can be cut."""

import os
import subprocess

import pytest

# These addresses are set aside for test networks.
NEAR = "198.18.77.1"
NEAR_ALIAS = "198.18.77.2"
FAR = "198.18.77.3"


def _ip(command, check=True):
    return subprocess.run(["ip", *command.split()], check=check)


class FarHost:
    def __init__(self):
        self._name = name = f"mun{os.getpid()}"
        if os.geteuid() or _ip(f"netns add {name}", check=False).returncode:
            pytest.skip("Only root can make a second host.")
        self.launcher = "ip", "netns", "exec", name
        _ip(f"link add {name} up type bridge")
        _ip(f"link add {name}v up master {name} type veth peer name eth0 netns {name}")
        for address in NEAR, NEAR_ALIAS:
            _ip(f"address add {address}/29 dev {name}")
        _ip(f"-netns {name} address add {FAR}/29 dev eth0")
        _ip(f"-netns {name} link set eth0 up")

    def cut_link(self):
        """Packets vanish both ways, and no connection is told. The bridge stays, so none seeks another route."""
        _ip(f"link set {self._name}v down")

    def mend_link(self):
        _ip(f"link set {self._name}v up")

    def close(self):
        _ip(f"link delete {self._name}v")
        _ip(f"link delete {self._name}")
        _ip(f"netns delete {self._name}")
