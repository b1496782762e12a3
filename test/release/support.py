"""Where rules.mk has built the release."""

import os
from pathlib import Path

from ..scenarios.support import BUILD

RELEASE_TREE = Path(os.environ["RELEASE_TREE"]).resolve()
RELEASE = RELEASE_TREE / "build"
BOTH = (RELEASE, BUILD)
