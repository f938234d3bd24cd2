"""The papers' measures, for `underpaint evaluate`."""
