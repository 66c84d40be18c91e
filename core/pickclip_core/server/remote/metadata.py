"""Where sign-in is, and the challenge and two documents by which a client finds that out."""

from pickclip_core.access.exposure import Exposure
from pickclip_core.access.scopes import SCOPES

ISSUER = "/api/auth"
AUTHORIZE = f"{ISSUER}/oauth2/authorize"
TOKEN = f"{ISSUER}/oauth2/token"
REGISTER = f"{ISSUER}/oauth2/register"
REVOKE = f"{ISSUER}/oauth2/revoke"
CONSENT = "/oauth/consent"

_OF_RESOURCE = "/.well-known/oauth-protected-resource"
_CLIENT_METHODS = ["client_secret_post", "client_secret_basic", "none"]


def issuer(exposure: Exposure) -> str:
    return exposure.url + ISSUER


def usual_scopes(toolset: str) -> list[str]:
    return [scope.name for scope in SCOPES.values() if scope.toolset == toolset and scope.on_by_default]


def challenge(exposure: Exposure, path: str, *, had_token: bool) -> str:
    error = 'error="invalid_token", ' if had_token else ""
    scopes = " ".join(usual_scopes(exposure.paths[path]))
    return f'Bearer {error}resource_metadata="{exposure.url}{_OF_RESOURCE}{path}", scope="{scopes}"'


def document_at(exposure: Exposure, path: str) -> dict[str, object] | None:
    if path == f"/.well-known/oauth-authorization-server{ISSUER}":
        return _of_issuer(exposure)
    if path.startswith(_OF_RESOURCE) and (resource := path.removeprefix(_OF_RESOURCE)) in exposure.paths:
        return {
            "resource": exposure.url + resource,
            "resource_name": f"Pickclip {exposure.paths[resource]}",
            "authorization_servers": [issuer(exposure)],
            "scopes_supported": usual_scopes(exposure.paths[resource]),  # clients ask for all of these
            "bearer_methods_supported": ["header"],
        }
    return None


def _of_issuer(exposure: Exposure) -> dict[str, object]:
    return {
        "issuer": issuer(exposure),
        "authorization_endpoint": exposure.url + AUTHORIZE,
        "token_endpoint": exposure.url + TOKEN,
        "registration_endpoint": exposure.url + REGISTER,
        "revocation_endpoint": exposure.url + REVOKE,
        "scopes_supported": sorted(exposure.scopes),
        "response_types_supported": ["code"],
        "grant_types_supported": ["authorization_code", "refresh_token"],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": _CLIENT_METHODS,
        "revocation_endpoint_auth_methods_supported": _CLIENT_METHODS,
        "client_id_metadata_document_supported": True,
        "authorization_response_iss_parameter_supported": True,
    }
