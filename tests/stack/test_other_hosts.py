"""Workers on another host, set up as docs/operating.md says: a copy of the keys, and both servers over verified TLS."""

import ipaddress
import shutil
from contextlib import ExitStack, closing, suppress

import psycopg
import pytest
import redis
from cryptography import x509
from testcontainers.core.container import DockerContainer

from muniment.shared.key_material import KEY_FILE
from tests.support.certificates import write_certificate
from tests.support.network import FAR, NEAR, NEAR_ALIAS, FarHost
from tests.support.vaults import ScratchHome, ScratchVault, eventually, free_port
from tests.support.workers import CeleryWorker, digest, project, wait_until_indexed

pytestmark = pytest.mark.slow

PASSWORD = "walrus"
ONLY_TLS = "local all all trust\nhostssl all all all scram-sha-256\n"


class Servers:
    """Postgres and Redis, which take only TLS, with a certificate for the near host's first address."""

    def __init__(self, folder):
        self.folder, self._postgres_port, self._redis_port = folder, free_port(), free_port()
        for name in "ours", "stranger":
            write_certificate(folder / f"{name}.pem", x509.IPAddress(ipaddress.ip_address(NEAR)))
        (folder / "hba.conf").write_text(ONLY_TLS)
        for path in folder, *folder.iterdir():
            path.chmod(0o755)
        postgres = (
            "install -o postgres -m 600 /tls/ours.pem /tmp/ours.pem && exec docker-entrypoint.sh postgres"
            f" -c listen_addresses={NEAR},{NEAR_ALIAS} -c port={self._postgres_port} -c hba_file=/tls/hba.conf"
            " -c ssl=on -c ssl_cert_file=/tmp/ours.pem -c ssl_key_file=/tmp/ours.pem"
        )
        broker = (
            f"redis-server --bind {NEAR} {NEAR_ALIAS} --port 0 --tls-port {self._redis_port} --requirepass {PASSWORD}"
            " --tls-cert-file /tls/ours.pem --tls-key-file /tls/ours.pem --tls-auth-clients no"
        )
        self.containers = [
            DockerContainer(image, command=["sh", "-c", command], network_mode="host")
            .with_env("POSTGRES_PASSWORD", PASSWORD)
            .with_volume_mapping(str(folder), "/tls")
            for image, command in (("pgvector/pgvector:pg18", postgres), ("redis:7", broker))
        ]

    def database_url(self, host=NEAR, authority="ours"):
        query = f"sslmode=verify-full&sslrootcert={self.folder}/{authority}.pem"
        return f"postgresql://postgres:{PASSWORD}@{host}:{self._postgres_port}/postgres?{query}"

    def broker_url(self, host=NEAR, authority="ours"):
        return f"rediss://:{PASSWORD}@{host}:{self._redis_port}/0?ssl_ca_certs={self.folder}/{authority}.pem"

    def settings(self):
        return {"database_url": self.database_url(), "broker_url": self.broker_url()}

    def broker(self):
        return redis.Redis.from_url(self.broker_url())

    def answer(self):
        with suppress(psycopg.OperationalError, redis.RedisError), psycopg.connect(self.database_url()):
            return self.broker().ping()

    def far_sessions(self, condition="true"):
        with psycopg.connect(self.database_url()) as connection:
            query = f"SELECT count(*) FROM pg_stat_activity WHERE client_addr = %s AND {condition}"
            return connection.execute(query, [FAR]).fetchone()[0]


@pytest.fixture(scope="module")
def far_host():
    with closing(FarHost()) as host:
        yield host


@pytest.fixture(scope="module")
def servers(far_host, tmp_path_factory):
    servers = Servers(tmp_path_factory.mktemp("tls"))
    with servers.containers[0], servers.containers[1]:
        eventually(servers.answer)
        yield servers


@pytest.fixture(scope="module")
def gateway(servers, tmp_path_factory):
    home = ScratchHome(tmp_path_factory.mktemp("gateway"), **servers.settings())
    with home.connect():
        yield home


@pytest.fixture
def vault(gateway, tmp_path):
    with closing(ScratchVault(gateway, tmp_path, {}, serve=True)) as vault:
        vault.catch_up()
        yield vault


@pytest.fixture
def add_worker(servers, gateway, far_host, vault, tmp_path_factory):
    with ExitStack() as running:

        def add(launcher=far_host.launcher, **settings):
            home = ScratchHome(tmp_path_factory.mktemp("worker"), **servers.settings() | settings)
            copy_keys(gateway, home)
            return running.enter_context(closing(CeleryWorker(home, *launcher)))

        yield add


def copy_keys(source, target):
    target.paths.keys.mkdir(mode=0o700, parents=True, exist_ok=True)
    shutil.copy(source.paths.keys / KEY_FILE, target.paths.keys)


def test_they_give_the_embedded_form_s_graph(servers, vault, add_worker, make_vault):
    add_worker(), add_worker()
    vault.write(files := project("far"))
    wait_until_indexed(vault, files)
    assert digest(vault) == digest(make_vault(files))
    assert servers.far_sessions() and vault.call("verify")["actions"] == len(files)


def test_one_that_is_shown_a_wrong_certificate_says_so_and_takes_no_job(servers, add_worker):
    untrusted = "Redis's certificate is not trusted"
    workers = [
        (add_worker(database_url=servers.database_url(authority="stranger")), "certificate verify failed"),
        (add_worker(database_url=servers.database_url(host=NEAR_ALIAS)), "does not match host name"),
        (add_worker(broker_url=servers.broker_url(authority="stranger")), untrusted),
        (add_worker(broker_url=servers.broker_url(host=NEAR_ALIAS)), untrusted),
        (add_worker(broker_url=servers.broker_url().replace(PASSWORD, "seal")), "refuses the password"),
    ]
    for worker, reason in workers:
        eventually(lambda: reason in worker.log())  # noqa: B023
        assert not worker.is_ready() and PASSWORD not in worker.log()


def test_a_link_that_is_cut_in_the_middle_of_a_commit_loses_nothing(servers, far_host, vault, add_worker, make_vault):
    far = add_worker()
    eventually(far.is_ready)
    with psycopg.connect(servers.database_url()) as holder:
        for (schema,) in holder.execute("SELECT schemaname FROM pg_tables WHERE tablename = 'actions'").fetchall():
            holder.execute(f"LOCK TABLE {schema}.actions IN EXCLUSIVE MODE")
        vault.write(files := project("cut"))
        eventually(lambda: servers.far_sessions("wait_event_type = 'Lock'"))
        far_host.cut_link()
    for client in servers.broker().client_list():  # As Redis does after five minutes. The worker is not told.
        if client["addr"].startswith(FAR):
            servers.broker().client_kill(client["addr"])
    assert servers.far_sessions("xact_start IS NOT NULL") and not vault.call("status")["index"]["ready"]

    with closing(add_worker(launcher=())):
        wait_until_indexed(vault, files, seconds=120)

    far_host.mend_link()
    vault.write(added := {"late.py": "from lib import helper\n\nhelper(1)\n"})
    wait_until_indexed(vault, files | added, seconds=120)
    assert digest(vault) == digest(make_vault(files | added))
    assert vault.call("verify")["actions"] == len(files | added)


def test_one_that_lacks_the_folders_does_not_take_the_files_for_deleted(far_host, vault, add_worker):
    without_folder = "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', str(vault.folder)
    with closing(add_worker((*far_host.launcher, *without_folder))):
        vault.write(files := {"app/a.py": "def one(): ...\n"})
        eventually(lambda: "does not see the vault's folders" in vault.call("status")["index"].get("problem", ""))
    add_worker()
    wait_until_indexed(vault, files)


def test_one_whose_keys_were_rotated_says_so_and_goes_on_with_a_new_copy(gateway, vault, add_worker):
    worker = add_worker()
    eventually(worker.is_ready)
    vault.run("keys", "rotate-sealing", "--yes")
    vault.write(files := {"a.py": "def one(): ...\n"})
    eventually(lambda: "keys are out of date" in worker.log())
    copy_keys(gateway, worker.home)
    wait_until_indexed(vault, files)
