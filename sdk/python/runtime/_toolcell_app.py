"""What componentize-py imports at build time. All that exists afterwards is the snapshot."""

import os

from _toolcell import snapshot

Tool, Manifest, Render, Suite = snapshot.take(os.path.dirname(__file__))
