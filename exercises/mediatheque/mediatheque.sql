-- Une petite médiathèque, en exemple.
CREATE TABLE auteur (id INTEGER PRIMARY KEY, nom TEXT);
CREATE TABLE livre (
    id INTEGER PRIMARY KEY,
    titre TEXT,
    annee INTEGER,
    id_auteur INTEGER REFERENCES auteur (id)
);
INSERT INTO auteur VALUES (1, 'Hugo'), (2, 'Sand'), (3, 'Verne'), (4, 'Colette');
INSERT INTO livre VALUES
    (1, 'Les Misérables', 1862, 1),
    (2, 'La Mare au diable', 1846, 2),
    (3, 'Michel Strogoff', 1876, 3),
    (4, 'Notre-Dame de Paris', 1831, 1),
    (5, 'Le Blé en herbe', 1923, 4),
    (6, 'Cinq semaines en ballon', 1863, 3),
    (7, 'Indiana', 1832, 2);
