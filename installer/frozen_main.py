"""Where both programs of the frozen application start."""

import sys
from pathlib import Path

from salengine import cli
from salstudio import launch

sys.exit(cli.main() if Path(sys.executable).stem == "salengine" else launch.main())
