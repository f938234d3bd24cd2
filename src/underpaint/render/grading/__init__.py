"""The photo mode. `renderer.py` joins these steps:

1. `estimation.py` reads the reference's grade from its colours, with a small network.
2. `overlap.py` measures that grade instead, if the photo and the reference show the same things.
3. `likeness.py` says how alike the scenes are, and `palette.py` goes that far to the palette.
4. `grade.py` turns the result into a colour table, which `memory.py` holds to believable colours.
5. `maps.py` applies the whole palette and light, which the CCPL network gives as local maps.

`scenes.py` takes the first four steps, for one photo or a set.
"""
