"""Octavia's API and worker."""

import datetime
import importlib

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from lab_common import LAB, every


def _make_ca(folder):
    """Octavia signs a certificate for each amphora, even one that nothing will talk to."""
    key = rsa.generate_private_key(65537, 2048)
    name = x509.Name.from_rfc4514_string("CN=lab")
    now = datetime.datetime.now(datetime.timezone.utc)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + datetime.timedelta(days=3650))
    certificate = builder.add_extension(x509.BasicConstraints(True, None), True).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    (folder / "ca.key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    (folder / "ca.pem").write_bytes(certificate.public_bytes(pem))


def application():
    if not (LAB / "state/octavia/ca.pem").exists():
        _make_ca(LAB / "state/octavia")
    app = importlib.import_module("octavia.wsgi.api").application
    import lab_octavia_driver
    from octavia.controller.queue.v2 import consumer
    from oslo_config import cfg

    consumer.ConsumerService(0, cfg.CONF).run()
    every(0.3, lab_octavia_driver.finish_pending)
    return app
