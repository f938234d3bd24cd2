"""Brushwork: a photo repainted with patches of the style's own picture.

The photo becomes an underpainting in the style's palette (`palette`, `underpainting`). Patches of
the style (`atlas`) are matched to it from coarse to fine (`synthesis`, `matching`), each turned to
follow the photo's forms, and blended into the result (`field`, `finishing`). Faces are painted
again with a finer brush (`portraits`). `renderer` does these in turn.

Places are complex numbers, x + iy, and pixel (0, 0) covers 0 to 1. So scaling and turning are
products. Lengths are in canvas pixels: those of the photo when it is reduced to `CANVAS_AREA`.
"""
