"""A `rediss://` broker is sent its password only after it has shown a trusted certificate for its own name."""

import socketserver
import ssl
import threading
from contextlib import closing, suppress
from types import SimpleNamespace

import pytest
from cryptography import x509

from muniment.ingest.jobs import Priority
from muniment.ingest.runners.celery_runner import CeleryRunner
from muniment.shared.errors import Unavailable
from tests.support.certificates import write_certificate


@pytest.fixture
def server(tmp_path):
    """It keeps the first thing that it is sent over TLS, and hangs up."""
    write_certificate(tmp_path / "server.pem", x509.DNSName("localhost"))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "server.pem")

    def attend(connection, *_):
        with suppress(OSError), tls.wrap_socket(connection, server_side=True) as secured:
            server.received += secured.recv(4096)

    with socketserver.TCPServer(("127.0.0.1", 0), attend) as server:
        server.received = b""
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("host", "query", "is_trusted"),
    [
        ("localhost", "", False),
        ("localhost", "?ssl_cert_reqs=CERT_REQUIRED", False),
        ("127.0.0.1", "?ssl_ca_certs={}", False),
        ("localhost", "?ssl_ca_certs={}", True),
    ],
)
def test_the_password_goes_only_to_a_trusted_server(server, tmp_path, host, query, is_trusted):
    url = f"rediss://:quillwort@{host}:{server.server_address[1]}/0{query.format(tmp_path / 'server.pem')}"
    with closing(CeleryRunner(url, 1)) as runner:
        runner._app.conf.broker_transport_options["max_retries"] = 0  # Celery would try for six seconds.
        with pytest.raises(Unavailable, match="not answering" if is_trusted else "certificate is not trusted"):
            runner._send(SimpleNamespace(vault="v"), 1, Priority.SAVE)
    assert (b"quillwort" in server.received) == is_trusted
