import logging

import pytest


@pytest.fixture(scope="session", autouse=True)
def _no_structured_traces():
    """pytest listens to each logger that does not propagate; torch would then log every trace."""
    logger = logging.getLogger("torch.__trace")
    logger.propagate = True
    logger.handlers.clear()
