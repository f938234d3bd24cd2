"""From pixels to painted pixels: styles, strokes, tiles, masks and steadiness."""
