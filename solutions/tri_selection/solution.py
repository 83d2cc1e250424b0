def indice_du_plus_petit(tab, debut):
    indice = debut
    for i in range(debut, len(tab)):
        if tab[i] < tab[indice]:
            indice = i
    return indice


# grader: secret
assert indice_du_plus_petit([7], 0) == 0
assert indice_du_plus_petit([0, 4, 2, 9, 2], 1) == 2
assert indice_du_plus_petit(list(range(200, 0, -1)), 3) == 199
assert indice_du_plus_petit([-9, -3, -1, -2], 1) == 1


# grader: ban sorted list.sort heapq bisect
def tri_selection(tab):
    for debut in range(len(tab)):
        indice = indice_du_plus_petit(tab, debut)
        valeur = tab[debut]
        tab[debut] = tab[indice]
        tab[indice] = valeur


# grader: secret
for exemple in [], [4], [2, 1], [3, 1, 2]:
    attendu = sorted(exemple)
    tri_selection(exemple)
    assert exemple == attendu
doublons = [3, -1, 3, 0, -1, 7, 2] * 20
tri_selection(doublons)
assert doublons == sorted([3, -1, 3, 0, -1, 7, 2] * 20)
