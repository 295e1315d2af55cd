from tests.store.samples import workspace

__all__ = ["workspace"]
