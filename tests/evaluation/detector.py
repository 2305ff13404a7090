"""What is measured: the detector as the daemon has it, with the model if that is installed."""

from functools import cache

from ai_psychosis.service.judging import Judge


def _fail(error):
    raise error


JUDGE = Judge(_fail)
MODEL_STATE = JUDGE.load_model()
DETECTOR = JUDGE.detector((), JUDGE.model)
analysed = cache(DETECTOR.prompt)


def raised(text):
    found = analysed(text)
    return {*found.flags, *found.domains, f"user_info:{found.user_info}"}
