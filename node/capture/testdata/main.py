import os


def first():
    a = 1

    return a
