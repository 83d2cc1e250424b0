"""The wrong versions that pupils' tests should catch. Each docstring is the hint if they don't."""


def est_croissant_strictly(tab):
    """Essaie un tableau dont deux éléments voisins sont égaux."""
    return all(tab[i] < tab[i + 1] for i in range(len(tab) - 1))


def est_croissant_without_the_first(tab):
    """Essaie un tableau dont seul le début est en désordre."""
    return est_croissant(tab[1:])


def est_croissant_without_the_last(tab):
    """Essaie un tableau dont seule la fin est en désordre."""
    return est_croissant(tab[:-1])


def est_croissant_unless_empty(tab):
    """Essaie le plus petit tableau possible."""
    return len(tab) > 0 and est_croissant(tab)


def est_croissant_from_zero(tab):
    """Essaie un tableau croissant qui contient des nombres négatifs."""
    return est_croissant([0, *tab])
