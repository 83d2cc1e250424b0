def autre():
    return 0
