def double(x):
    return 2 * x


def triple(x):
    return x
