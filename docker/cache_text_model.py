"""Download the files of a text model that the agent reads: cache_text_model.py NAME REVISION"""

import sys

from agents.config import TextConfig
from agents.network.language import TextEncoder

if __name__ == "__main__":
    TextEncoder(TextConfig(*sys.argv[1:]))
