"""Pins the private parts of pyVmomi, kubernetes and google-cloud-dns that we use, to catch a breaking upgrade."""

import base64
import inspect
from pathlib import Path

from google.auth.credentials import AnonymousCredentials
from google.cloud import dns
from kubernetes.config import kube_config
from pyVmomi import SoapStubAdapter, vim
from pyVmomi.StubAdapterAccessorImpl import StubAdapterAccessorMixin


def test_a_pyvmomi_object_tells_its_id_its_type_and_its_methods():
    folder = vim.Folder("group-v3")

    assert (folder._moId, folder._wsdlName, vim.fault.NotFound()._wsdlName) == ("group-v3", "Folder", "NotFound")
    assert vim.SessionManager("SessionManager")._GetMethodInfo("Logout").wsdlName == "Logout"


def test_a_pyvmomi_adapter_opens_connections_with_the_timeout_in_its_scheme_args():
    adapter = SoapStubAdapter(host="127.0.0.1", version="vim.version.version12", httpConnectionTimeout=7)

    assert adapter.schemeArgs["timeout"] == 7
    assert callable(adapter.GetConnection) and isinstance(adapter, StubAdapterAccessorMixin)


def test_the_kubernetes_client_can_remove_the_files_that_it_wrote_keys_to():
    key = kube_config.FileOrData({"client-key-data": base64.b64encode(b"key").decode()}, "client-key")
    written = Path(key.as_file())
    assert written.read_bytes() == b"key"

    kube_config._cleanup_temp_files()

    assert not written.exists()


def test_googles_dns_client_has_a_connection_that_sends_raw_requests():
    connection = dns.Client("project", AnonymousCredentials())._connection

    assert {"method", "path", "query_params", "data", "timeout"} <= {
        *inspect.signature(connection.api_request).parameters
    }
