# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  dns_project:
    description:
      - The id of the Google project that holds the Cloud DNS zones.
      - By default E(GCP_PROJECT), E(GCE_PROJECT), or the project of the service account's key.
    type: str
  dns_endpoint:
    description: A private endpoint of the Cloud DNS API, in place of V(https://dns.googleapis.com).
    type: str
  dns_auth_kind:
    description:
      - The kind of credentials. By default, the kind that is given, or E(GCP_AUTH_KIND).
      - V(application) asks for Google's default credentials, which may contact the metadata server.
        They are never used otherwise.
    type: str
    choices: [serviceaccount, accesstoken, application]
  dns_service_account_file:
    description:
      - The path of a service account's JSON key.
      - If no credentials are given, E(GCP_SERVICE_ACCOUNT_FILE), E(GCE_CREDENTIALS_FILE_PATH)
        or E(GOOGLE_APPLICATION_CREDENTIALS).
    type: path
  dns_service_account_contents:
    description:
      - A service account's key, as JSON text or as a dictionary.
      - If no credentials are given, E(GCP_SERVICE_ACCOUNT_CONTENTS).
    type: json
  dns_access_token:
    description:
      - An OAuth 2 access token. It cannot be renewed, so it must outlast the run.
      - If no credentials are given, E(GCP_ACCESS_TOKEN).
    type: str
  dns_validate_certs:
    description: Whether to verify Google's certificates.
    type: bool
    default: true
  dns_ca_cert:
    description: A file of certificate authorities to trust for Google, such as a proxy's.
    type: path
"""
