"""Teachers' documents, and the copies that pupils make of their handouts."""

import json
from textwrap import dedent

from support import write_course

from grader.course import Course
from grader.handout.generate import pupil_files


def md(text, **more):
    return {"cell_type": "markdown", "metadata": {}, "source": dedent(text).strip("\n"), **more}


def code(text, **more):
    return {**md(text), "cell_type": "code", "outputs": [], "execution_count": None, **more}


def ipynb(*cells, **metadata):
    whole = {"nbformat": 4, "nbformat_minor": 4, "metadata": metadata, "cells": list(cells)}
    return json.dumps(whole).encode()


def read(folder, files):
    return Course(write_course(folder, essai=files)).exercise("essai")


def handout(folder, files):
    return {n.partition("/")[2]: data for n, data in pupil_files([read(folder, files)]).items()}


def sources(notebook):
    return ["".join(cell["source"]) for cell in json.loads(notebook)["cells"]]
