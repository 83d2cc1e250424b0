"""The Flask application: its screens, and how a failure is shown."""

import mimetypes
import time

from flask import Blueprint, Flask, Response, jsonify, request
from werkzeug.exceptions import HTTPException

from grader.desk import uploads
from grader.desk.rewording import for_the_desk
from grader.desk.state import Desk
from grader.desk.views import classes, copies, deciding, exercises, handing, home, marking, practice
from grader.desk.views.showing import page
from grader.messages import Message, explain
from grader.reports.harmless import visible
from grader.reports.pages import TEMPLATES


def create_app(desk: Desk) -> Flask:
    app = Flask(__name__)
    app.config.update(
        DESK=desk, MAX_CONTENT_LENGTH=uploads.MOST_BYTES, MAX_FORM_PARTS=uploads.MOST_FILES + 20
    )
    for screen in (home, exercises, copies, deciding, marking, handing, classes, practice):
        app.register_blueprint(screen.routes)

    app.register_blueprint(Blueprint("reports", __name__, TEMPLATES, "/shared"))
    # Windows' registry may call a script plain text, which a browser then refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")

    @app.before_request
    def note_the_visit() -> None:
        desk.last_visit = time.monotonic()

    @app.errorhandler(Exception)
    def show(error: Exception) -> tuple[Response, int]:
        message, status = explain(error), 409
        if isinstance(error, HTTPException):
            status = error.code or status
            too_big = Message(
                "desk.too_big", size=uploads.MOST_BYTES >> 20, files=uploads.MOST_FILES
            )
            message = too_big if status == 413 else Message("desk.gone")
        if request.method == "GET":
            folder = desk.folder((request.view_args or {}).get("key", ""))
            return page("problem.html", problem=message, folder=folder), status
        return jsonify(problem=visible(for_the_desk(message).render(desk.lang))), status

    return app
