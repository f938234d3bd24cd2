"""A picture in, a picture out: the renderers, and the controls that all of them share."""
