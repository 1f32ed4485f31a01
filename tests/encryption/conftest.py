from tests.support.state_fixtures import folder, server  # noqa: F401
