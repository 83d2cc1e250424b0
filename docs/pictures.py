"""Retakes docs/images/, with Chromium on PATH: `uv run python docs/pictures.py`.

It does what the guide describes, in a new course, on the shipped exercises and made-up copies.
"""

import re
import shutil
import subprocess
import sys
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from grader import api
from grader.desk.server import DeskServer
from grader.desk.state import Desk

IMAGES = Path(__file__).parent / "images"
WIDTH = 1100
PUPILS = [f"exemple_{number:02}" for number in range(1, 11)]
GREEDY = """\
def rendu_glouton(somme, pieces):
    rendu = []
    for piece in {}:
        {} somme >= piece:
            rendu.append(piece)
            somme = somme - piece
    return rendu

# Réponse (optimal) :
# {}
"""
RIGHT, VAGUE = "Non : pour 6, il rend 4 + 1 + 1 au lieu de 3 + 3.", "Non, pas toujours."
ANSWERS = [
    GREEDY.format("pieces", "while", RIGHT),
    GREEDY.format("pieces", "if", VAGUE),
    GREEDY.format("[10, 5, 2, 1]", "while", VAGUE),
    GREEDY.format("pieces", "while", "Oui, car il prend la plus grosse pièce."),
]


def take(page: Page, name: str, height: int) -> None:
    page.set_viewport_size({"width": WIDTH, "height": height})
    page.mouse.move(0, 0)
    page.evaluate("document.activeElement.blur()")
    hidden = "#toast, footer { display: none }"  # The footer has a path of this machine.
    page.screenshot(path=IMAGES / f"{name}.png", style=hidden, animations="disabled")


def click(page: Page, *labels: str) -> None:
    """Follows links and buttons, and waits for the work that they start."""
    for label in labels:
        found = page.locator("a, button", has_text=re.compile(rf"^\W*{label}"))
        with page.expect_navigation():
            found.first.click()
        page.wait_for_selector("html[data-ready]:not(:has([data-poll]))")


def drop(page: Page, zone: str, files: dict[str, str]) -> None:
    dropped = [
        {"name": n, "mimeType": "text/plain", "buffer": t.encode()} for n, t in files.items()
    ]
    page.set_input_files(f"[name={zone}]", dropped)


def fill_in(page: Page, title: str, copies: dict[str, str], exercise: str = "") -> None:
    click(page, "Devoirs")
    drop(page, "copies", copies)
    drop(page, "roster", {"classe.csv": "\n".join(["Élève", *PUPILS])})
    for name, value in {"title": title, "group": "Exemple", "exercise": exercise}.items():
        page.fill(f"[name={name}]", value)


def bring_a_lesson(page: Page, course: Path) -> None:
    """A shipped correction with few tests, as a teacher's often is."""
    corrected = (course / "solutions/rendu_monnaie/solution.py").read_text("utf-8")
    corrected = re.sub(r"# grader: (secret\n(assert.*\n)+|criterion.*\n)", "", corrected)
    click(page, "Exercices", "rendu_monnaie")
    page.click(".deletion summary")
    click(page, "Supprimer")
    _, statement, code = corrected.split('"""', 2)
    drop(page, "corrected", {"corrigé.py": code})
    drop(page, "statement", {"énoncé.md": f"# {statement}"})
    page.fill("[name=name]", "monnaie")
    click(page, "Créer", "Vérifier")
    take(page, "exercice", 660)


def grade(page: Page, course: Path) -> None:
    samples = sorted((course / "examples/class").iterdir())[:8]  # The others are on irises.
    fill_in(page, "TP voisins", {path.name: path.read_text("utf-8") for path in samples})
    click(page, "Corriger")
    take(page, "classe", 720)
    copies = {f"{pupil}.py": ANSWERS[n % len(ANSWERS)] for n, pupil in enumerate(PUPILS[:8])}
    fill_in(page, "TP monnaie", copies | {"sans titre.py": ANSWERS[0]})
    take(page, "deposer", 600)
    click(page, "Corriger", "Décider")
    take(page, "decider", 880)
    page.select_option("[name=owner]", PUPILS[8])
    click(page, "Attribuer", "C'est faux", "optimal")
    page.get_by_placeholder("Nouveau commentaire").fill("Donne un contre-exemple.")
    page.fill("[name=change]", "-3")
    page.keyboard.press("Enter")
    expect(page.locator("[aria-pressed=true]")).to_be_visible()
    take(page, "noter", 500)
    page.keyboard.type("\n+0")
    page.wait_for_selector(".item .pill.full")


def hand_back(page: Page) -> None:
    click(page, "Rendre")
    desk = page.url
    page.goto(page.get_by_role("link", name="Voir et imprimer").evaluate("link => link.href"))
    page.get_by_role("heading", name=PUPILS[1]).evaluate(
        "name => { name.scrollIntoView(); scrollBy(0, -40) }"
    )
    take(page, "feuille", 505)
    page.goto(desk)


def two_versions(page: Page, course: Path) -> None:
    versions = []
    for shipped, name in [("dichotomie", "sujet_a"), ("tri_selection", "sujet_b")]:
        folder = (course / "solutions" / shipped).rename(course / "solutions" / name)
        right = (folder / "solution.py").read_text("utf-8")
        versions += [right, right.replace(" <= droite", " < droite").replace("] < ", "] <= ")]
    copies = {f"{p}.py": versions[n % 2 * 2 + (n % 3 == 2)] for n, p in enumerate(PUPILS[:9])}
    fill_in(page, "Devoir surveillé", copies, "sujet_a/sujet_b")
    click(page, "Corriger")
    page.locator(".grid").screenshot(path=IMAGES / "deux-sujets.png")
    click(page, "Classes")
    take(page, "suivi", 690)


def practise(page: Page, course: Path) -> None:
    site = course.parent / "site"
    api.site(site, "monnaie", course=course, lang="fr")
    files = partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{host.server_port}/exercises/monnaie/")
        page.locator(".cm-content").fill(ANSWERS[1])
        page.get_by_role("button", name="Vérifier", exact=True).click()
        page.wait_for_selector(".question .facts")
        take(page, "site", 600)
        host.shutdown()


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary, sync_playwright() as playwright:
        course = Path(temporary) / "mon-cours"
        subprocess.run([sys.executable, "-m", "grader", "init", course], check=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(locale="fr-FR")
        page.set_default_timeout(120_000)
        report = course.parent / "results"
        api.grade(course / "examples/class", course=course, out=report, lang="en").finish()
        page.goto((report / "index.html").as_uri())
        take(page, "class-report", 800)
        with DeskServer(Desk(course, "fr")) as server:
            page.goto(server.entrance)
            bring_a_lesson(page, course)
            grade(page, course)
            hand_back(page)
            two_versions(page, course)
        practise(page, course)


if __name__ == "__main__":
    main()
