"""Files that ship with the product: examples, icons and the advisor's knowledge."""

from pathlib import Path

FOLDER = Path(__file__).parent
