"""Messages that advise editing a file or running a command, where the desk has a button."""

from grader.messages import Message

_INSTEAD = {
    "document.to_mark": "desk.reason_to_mark",
    "intake.better_as": "desk.reason_better_as",
    "intake.fits_another": "desk.reason_fits_another",
    "intake.fits_none": "desk.reason_fits_none",
    "intake.fits_several": "desk.reason_fits_several",
    "intake.other_statement": "desk.reason_other_statement",
    "outputs.locked": "desk.locked",
    "outputs.overrides_hidden": "desk.hidden",
    "outputs.overrides_mark_in_comment": "desk.mark_in_comment",
    "roster.may_have_a_copy": "desk.reason_no_copy",
    "roster.stranger": "desk.reason_no_pupil",
    "roster.uncertain": "desk.reason_uncertain",
}


def for_the_desk(message: Message) -> Message:
    params = {k: for_the_desk(v) if isinstance(v, Message) else v for k, v in message.params}
    return Message(_INSTEAD.get(message.key, message.key), **params)
