"""All AWS sessions share botocore's descriptions of the services, which are slow to load."""

from functools import cache
from threading import Lock
from typing import Any

from botocore.loaders import Loader, create_loader

_making, _loading = Lock(), Lock()


class _SharedLoader(Loader):
    @property
    def search_paths(self) -> list[str]:
        """Gives a copy, because each boto3 session adds a path that only its resources need."""
        return list(super().search_paths)

    def load_service_model(self, *arguments: Any, **named: Any) -> Any:
        # Roots start together, and would otherwise each load what the first is loading.
        with _loading:
            return super().load_service_model(*arguments, **named)


def shared_loader(data_path: str | None) -> Loader:
    """`data_path` is botocore's setting of that name."""
    with _making:
        return _loader(data_path)


@cache
def _loader(data_path: str | None) -> Loader:
    return _SharedLoader(create_loader(data_path).search_paths, include_default_search_paths=False)
