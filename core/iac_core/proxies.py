"""The place from which the AWS session still takes its proxy."""

from iac_core.network.proxies import proxy_for as proxy_for
