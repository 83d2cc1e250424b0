requete_anciens = "SELECT ... FROM ..."

requete_verne = "SELECT ... FROM ..."
