import shutil
import subprocess

import pytest


@pytest.fixture(scope="session", autouse=True)
def docker_engine():
    if not shutil.which("docker") or subprocess.run(["docker", "info"], capture_output=True).returncode:
        pytest.skip("no Docker engine is running")
