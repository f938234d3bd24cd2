"""One folder for each trained method, with its network, recipe, presets and export.

`hiding` holds what `two_stage` and `end_to_end` share. `gatys` and `wct` need no training.
"""
