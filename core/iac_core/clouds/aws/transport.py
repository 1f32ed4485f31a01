"""botocore's requests go through our own pools, and so follow our rules for TLS and proxies."""

import time
from typing import cast
from urllib.parse import urlsplit

import urllib3
from botocore.awsrequest import AWSPreparedRequest, AWSResponse
from botocore.compat import HTTPHeaders
from botocore.exceptions import HTTPClientError

from iac_core.clouds.aws.settings import AwsSettings
from iac_core.network.pools import Pools
from iac_core.network.retries import RETRYABLE_STATUSES, retry_after
from iac_core.network.tls import tls_context

_TIMEOUT_SECONDS = 60


class Transport:
    def __init__(self, aws: AwsSettings) -> None:
        options = aws.options
        proxies = {
            name.upper(): options.text(name, name.upper(), name)
            for name in ("http_proxy", "https_proxy", "no_proxy")
        }
        environ = {**options.environ, **proxies, **{n.lower(): v for n, v in proxies.items()}}
        bundle = options.text("custom_ca_bundle", "AWS_CA_BUNDLE") or aws.of_profile("ca_bundle")
        tls, verify = None, not options.flag("insecure")
        if bundle or not verify:
            try:
                authorities = bundle and options.file(bundle, aws.folder).decode()
                tls = tls_context(environ, authorities=authorities, verify=verify)
            except ValueError as problem:
                raise options.invalid(f"the CA bundle {bundle} cannot be used: {problem}") from None
        self._pools = Pools(environ, tls)

    def send(self, request: AWSPreparedRequest, **_: object) -> AWSResponse:
        """This handles the event `before-send`, and leaves retries and redirects to botocore."""
        url = urlsplit(request.url)
        # urllib3 sends a body at once, and so does not wait to be told to continue.
        headers = {name: value for name, value in request.headers.items() if name != "Expect"}
        try:
            pools = self._pools.for_url(request.url)
            is_forwarded = pools.proxy and url.scheme == "http"
            # The path is signed, so urllib3 must not get the chance to take its dots out.
            target = request.url if is_forwarded else url._replace(scheme="", netloc="").geturl()
            raw = pools.connection_from_url(request.url).urlopen(
                request.method,
                target,
                body=cast(bytes | None, request.body),
                headers=headers,
                retries=False,
                redirect=False,
                assert_same_host=False,
                timeout=_TIMEOUT_SECONDS,
                preload_content=False,
                decode_content=False,
            )
            response = AWSResponse(request.url, raw.status, cast(HTTPHeaders, raw.headers), raw)
            if not request.stream_output:
                response.content  # noqa: B018 - reading it here lets a broken answer be retried
        except urllib3.exceptions.HTTPError as problem:
            raise _Unanswered(host=url.hostname, error=problem) from None
        if raw.status in RETRYABLE_STATUSES:
            time.sleep(retry_after(raw.headers))
        return response


class _Unanswered(HTTPClientError):
    fmt = "the request to {host} failed: {error}"
