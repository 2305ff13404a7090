"""What is measured: the detector as the daemon has it, with whichever model is loaded."""

from functools import cache

from ai_psychosis.service.judging import Judge


def _fail(error):
    raise error


JUDGE = Judge(_fail)


@cache
def detector():
    """Call this after any `JUDGE.load_model`."""
    return JUDGE.detector((), JUDGE.model)


@cache
def analysed(text):
    return detector().prompt(text)


def raised(text):
    found = analysed(text)
    return {*found.flags, *found.domains, f"user_info:{found.user_info}"}
