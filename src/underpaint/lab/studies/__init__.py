"""The papers' tables and figures, for `underpaint reproduce`."""
