"""The APIs that the proxy stands in for, and the environment variables that lead an agent to it."""

from collections.abc import Mapping
from typing import NamedTuple


class Vendor(NamedTuple):
    name: str
    url_variable: str
    default_url: str
    prefix: str
    """What the SDK expects its base URL to end with."""
    key_variables: tuple[str, ...]


VENDORS = (
    Vendor("openai", "OPENAI_BASE_URL", "https://api.openai.com/v1", "/v1", ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY")),
    Vendor(
        "anthropic",
        "ANTHROPIC_BASE_URL",
        "https://api.anthropic.com",
        "",
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    ),
)
KEY_VARIABLES = (
    *(name for vendor in VENDORS for name in vendor.key_variables),
    # The SDKs' cloud clients read no variable that leads here, so all that we can do is keep them from spending.
    "AZURE_OPENAI_API_KEY",
    "AZURE_OPENAI_AD_TOKEN",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "AWS_BEARER_TOKEN_BEDROCK",
)


def stand_in(variable: str) -> str:
    return f"volo-stand-in-for-{variable}"


def agent_variables(proxy_url: str, given: Mapping[str, str]) -> dict[str, str]:
    """What to set for the agent, given the environment as the user set it."""
    keys = [name for name in KEY_VARIABLES if given.get(name)]
    keys += [vendor.key_variables[0] for vendor in VENDORS if not any(map(given.get, vendor.key_variables))]
    variables = {name: stand_in(name) for name in keys}
    variables |= {vendor.url_variable: f"{proxy_url}/{vendor.name}{vendor.prefix}" for vendor in VENDORS}
    direct = given.get("no_proxy") or given.get("NO_PROXY")
    if direct != "*" and any(value and name.lower() in ("http_proxy", "all_proxy") for name, value in given.items()):
        variables |= dict.fromkeys(("no_proxy", "NO_PROXY"), f"{direct},127.0.0.1" if direct else "127.0.0.1")
    return variables
