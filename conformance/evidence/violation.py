"""The verdict that a law is broken."""


class Violation(Exception):
    """`symptom` is a short, fixed word for the way in which a law broke, free of ids and counts.
    The reducer keeps it, findings are grouped by it, and known failures name it.
    """

    def __init__(self, symptom: str, message: str) -> None:
        super().__init__(message)
        self.symptom = symptom
        self.message = message
