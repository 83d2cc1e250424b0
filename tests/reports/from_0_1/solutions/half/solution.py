def half(x):
    """Renvoie la moitié de x."""
    return x / 2
