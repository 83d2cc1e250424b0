# grader: given
from random import randint


def somme_de_deux_des():
    premier = randint(1, 6)
    second = randint(1, 6)
    return premier + second
