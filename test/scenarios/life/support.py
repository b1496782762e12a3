"""What these scenarios share."""

from pathlib import Path

from ..launch.support import Launch

HERE = Path(__file__).resolve().parent


class Life(Launch):
    def program(self, name):
        return self.compile_once(HERE / name, "-pthread")
