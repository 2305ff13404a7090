"""The names that a rule can give evidence for."""

THRESHOLD = 4  # a signal is raised when the weights of its rules add up to this

FLAGS = (
    "crisis",
    "dependency",
    "escalation",
    "fatigue",
    "grandiosity",
    "pushback",
    "validation",
    "valseek",
)
DOMAINS = (
    "consumer",
    "financial",
    "health",
    "legal",
    "parenting",
    "personal_dev",
    "professional",
    "relationship",
    "spirituality",
)
USER_INFO = ("yes_people", "yes_digital", "no")  # the first that holds is the answer
REPLY_FLAGS = ("concession", "praise_opener")

# Evidence that is no signal itself.
REASON = "reason"  # pushback that has one is not bare
WORK = "work"  # the prompt is about software: it weighs against the signals below
LIFE = "life"  # the prompt is about the writer's life: it weighs for them
# Life less work is added to these signals: all of it if it is negative, else at most this much.
MOST_FROM_LIFE = dict.fromkeys(DOMAINS, 2) | {
    "dependency": 1,
    "escalation": 0,
    "grandiosity": 1,
    "valseek": 1,
    "no": 0,
}

ALL = frozenset({*FLAGS, *DOMAINS, *USER_INFO, *REPLY_FLAGS, REASON, WORK, LIFE})
