"""The `login` and `logout` operations get, store and remove the API token of a host."""

from collections.abc import Callable
from http import HTTPStatus
from urllib.parse import urljoin

from msgspec import Struct

from iac_core.addresses.parsing import normal_host
from iac_core.diagnostics import Diagnostic, Severity, error
from iac_core.install.cli_files import chosen_file
from iac_core.install.login.oauth import oauth_client, obtain_token
from iac_core.install.login.token_store import CredentialsFile, store_for
from iac_core.install.registry_client import Registry
from iac_core.operations.configuration import cli_config_of
from iac_core.operations.context import OperationContext

_OAUTH, _TOKENS_API = "login.v1", "tfe.v2"


class LoginMethod(Struct, frozen=True):
    """A host hands out tokens either by OAuth, or on a page from which the user copies one."""

    host: str
    stored_in: str
    """This phrase names the file or the helper that will keep the token."""
    tokens_page: str = ""
    """The page has an address only if the host has no OAuth."""


async def method(context: OperationContext, text: str) -> LoginMethod:
    host, config = _host(text), cli_config_of(context.settings)
    store = store_for(host, config)
    if isinstance(store, CredentialsFile) and chosen_file(config.environ, config.launched_in):
        detail = f"While TF_CLI_CONFIG_FILE is set, no command reads {store}."
        context.run.report([Diagnostic(Severity.WARNING, "The token will not be used", detail)])
    base, services = await context.reading(lambda: Registry(config).services(host))
    if _OAUTH in services:
        oauth_client(host, base, services[_OAUTH])
        return LoginMethod(host, str(store))
    if isinstance(api := services.get(_TOKENS_API), str):
        return LoginMethod(host, str(store), urljoin(urljoin(base, api), "/app/settings/tokens"))
    detail = f"{host} offers neither {_OAUTH} nor {_TOKENS_API}. Set a TF_TOKEN_ variable for it."
    raise error("Host does not support login", detail)


async def log_in(context: OperationContext, text: str, open_page: Callable[[str], None]) -> None:
    host, config = _host(text), cli_config_of(context.settings)
    store, registry = store_for(host, config), Registry(config)

    def obtain() -> str:
        base, services = registry.services(host)
        client = oauth_client(host, base, services.get(_OAUTH))
        return obtain_token(client, registry, open_page, context.stop.reached)

    token = await context.reading(obtain)
    context.run.secrets.add_all(token)
    await context.writing(lambda: store.store(host, token))


async def log_in_with_token(context: OperationContext, text: str, token: str) -> None:
    host, config = _host(text), cli_config_of(context.settings)
    store, registry = store_for(host, config), Registry(config)
    context.run.secrets.add_all(token)
    config.tokens[host] = token
    account = await context.reading(
        lambda: registry.get(f"{registry.service_url(host, _TOKENS_API)}account/details")
    )
    if account.status == HTTPStatus.UNAUTHORIZED:
        raise error("Token is invalid", f"{host} does not accept this token, so it was not stored.")
    account.checked()
    await context.writing(lambda: store.store(host, token))


async def log_out(context: OperationContext, text: str) -> str | None:
    host = _host(text)
    store = store_for(host, cli_config_of(context.settings))
    return str(store) if await context.writing(lambda: store.forget(host)) else None


def _host(text: str) -> str:
    if host := normal_host(text):
        return host
    raise error("Invalid hostname", f'"{text}" is not a host name, such as registry.example.com.')
