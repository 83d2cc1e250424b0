def double(x):
    """Renvoie le double de x."""
    return 2 * x


def triple(x):
    """Renvoie le triple de x."""
    return 3 * x
