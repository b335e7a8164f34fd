"""The objects that users hold. They are thin: the work is done in the layers before."""
