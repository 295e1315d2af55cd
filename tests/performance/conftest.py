from tests.performance.archive_server import archive  # noqa: F401
