# # Un calendrier à réparer
#
# Une année est **bissextile** si elle est divisible par 4. Il y a une exception : les années divisibles
# par 100 ne le sont pas, sauf si elles sont aussi divisibles par 400. Février compte alors 29 jours au lieu de 28.
#
# La fonction `jours_du_mois` devrait renvoyer le nombre de jours d'un mois, numéroté de 1 à 12 :
#
# ```python
# >>> jours_du_mois(2, 2024)
# 29
# >>> jours_du_mois(4, 2025)
# 30
# ```
#
# Elle contient **deux erreurs**. Fais des essais pour les trouver, puis corrige-les.


def jours_du_mois(mois, annee):
    if mois == 2:
        if annee % 4 == 0 and annee % 100 != 0:
            return 29
        return 28
    if mois in (4, 6, 8, 11):
        return 30
    return 31


# ------------------------- Ton travail s'arrête ici -------------------------
def auto_verification(*questions):
    """Essaie ton travail sur les exemples de l'énoncé. Ne modifie pas cette fonction."""
    try:
        from auto_verification import auto_verification
    except ImportError:
        return print("Pour essayer les exemples, place auto_verification.py à côté de ce fichier.")
    return auto_verification(*questions, travail=globals())


if __name__ == "__main__":
    auto_verification()
