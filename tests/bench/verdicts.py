"""The tally of targets met and missed."""


class Verdicts:
    def __init__(self) -> None:
        self.met = self.missed = self.unmeasured = 0

    def judge(self, met: bool) -> str:
        self.met += met
        self.missed += not met
        return "met" if met else "MISSED"

    def __str__(self) -> str:
        return f"{self.met} met, {self.missed} missed, {self.unmeasured} not measured"
