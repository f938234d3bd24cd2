"""Model folders, and the only importer of an inference engine."""
